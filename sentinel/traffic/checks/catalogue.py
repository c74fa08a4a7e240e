"""The checks that every answered request goes through, by signal."""

from sentinel.traffic.checks.finding import ReplyCheck
from sentinel.traffic.checks.prompt_truncated import check_prompt_truncated
from sentinel.traffic.checks.reply_arithmetic import check_reply_arithmetic
from sentinel.traffic.checks.reply_debris import check_reply_debris
from sentinel.traffic.checks.reply_degenerate import check_reply_degenerate
from sentinel.traffic.checks.reply_json import check_reply_json
from sentinel.traffic.checks.reply_markup import check_reply_markup
from sentinel.traffic.checks.reply_repetition import check_reply_repetition
from sentinel.traffic.checks.reply_stop import check_reply_stop
from sentinel.traffic.checks.reply_tool_calls import check_reply_tool_calls
from sentinel.traffic.checks.reply_tool_choice import check_reply_tool_choice
from sentinel.traffic.checks.reply_truncated import check_reply_truncated
from sentinel.traffic.checks.reply_unfinished import check_reply_unfinished

CHECKS: dict[str, ReplyCheck] = {
    "prompt_truncated": check_prompt_truncated,
    "reply_arithmetic_errors": check_reply_arithmetic,
    "reply_degenerate": check_reply_degenerate,
    "reply_invalid_json": check_reply_json,
    "reply_invalid_tool_calls": check_reply_tool_calls,
    "reply_truncated": check_reply_truncated,
    "reply_debris": check_reply_debris,
    "reply_markup": check_reply_markup,
    "reply_repetition": check_reply_repetition,
    "reply_stop_ignored": check_reply_stop,
    "reply_tool_choice_ignored": check_reply_tool_choice,
    "reply_unfinished": check_reply_unfinished,
}
