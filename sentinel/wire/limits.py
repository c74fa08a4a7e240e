"""The limits on what is read. A body past one is unreadable, and is relayed all the same."""

MAX_INFLATED_BYTES = 16 * 1024 * 1024
"""A compressed body, once it is inflated. The request is relayed, and counted as unobserved: `too_large`."""

MAX_CONTAINERS = 1_000_000
"""Opening braces and brackets in one JSON body, each some 100 bytes once parsed. The request is relayed, and counted as
unobserved: `too_large`."""

MAX_VALUE_NESTING = 64
"""Of a schema or a tool call's arguments, which recursive code goes on to walk."""

MAX_TOKEN_COUNT = 100_000_000
"""A larger count is taken as absent, so that one bad reply can't swamp a counter or the budget."""

MAX_ERROR_CHARS = 1000
"""An endpoint's error message is cut here."""

MAX_REFUSAL_BYTES = 1024 * 1024
