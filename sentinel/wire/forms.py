"""What a request holds beside its text: its images, and the forms in which it is written."""

from collections.abc import Iterable, Iterator

from sentinel.core.chat import Form, Message, Prompt
from sentinel.wire.dialect import JsonObject
from sentinel.wire.parts import TEXT_PARTS, read_content

THOUGHT = "I should work out what is asked, and then answer it."

_IMAGE_PARTS = ("image_url", "input_image", "image")
_MEDIA_TYPES = {"iVBO": "image/png", "/9j/": "image/jpeg", "R0lG": "image/gif", "UklG": "image/webp"}
"""By how each starts in base64."""
_NO_FORMS = frozenset[Form]()


class Seen:
    """Notes them while a request is read. A malformed one is the server's to refuse, and is passed over."""

    __slots__ = ("forms", "images")

    def __init__(self) -> None:
        self.images: list[str] = []
        self.forms = _NO_FORMS

    def note(self, form: Form, is_there: object = True) -> None:
        if is_there and form not in self.forms:
            self.forms |= {form}

    def read_content(self, value: object) -> tuple[str, bool]:
        if type(value) is str:
            return value, True
        self.note_parts(value)
        return read_content(value)

    def note_parts(self, value: object) -> None:
        for part in value if type(value) is list else ():
            kind = _field(part, "type")
            if kind in TEXT_PARTS:
                self.note("parts")
            elif kind in _IMAGE_PARTS:
                self.note_image(part)

    def note_image(self, part: JsonObject) -> None:
        source = part.get("image_url") or part.get("source")
        url = source if type(source) is str else _field(source, "url")
        self.images.append(url if type(url) is str else _data_url(_field(source, "data"), _field(source, "media_type")))

    def note_base64(self, images: object) -> None:
        if type(images) is list:
            self.images += map(_data_url, images)

    def note_strict(self, holders: Iterable[object], inside: str = "") -> None:
        """Tools or formats, which may keep their fields one level down."""
        for holder in holders:
            self.note("strict", _field(_field(holder, inside) or holder, "strict") is True)


def _field(value: object, name: str) -> object:
    return value.get(name) if type(value) is dict else None


def _data_url(data: object, media_type: object = None) -> str:
    if type(data) is not str or not data:
        return ""
    if type(media_type) is not str:
        media_type = _MEDIA_TYPES.get(data[:4], "application/octet-stream")
    return f"data:{media_type};base64,{data}"


def split_data_url(url: str) -> tuple[str, str]:
    """Its media type and its base64."""
    head, _, data = url.partition(",")
    return head.removeprefix("data:").partition(";")[0], data


def write_base64(images: tuple[str, ...]) -> list[str] | None:
    return [split_data_url(url)[1] for url in images] or None


def with_images(prompt: Prompt) -> Iterator[tuple[Message, tuple[str, ...]]]:
    """Each message, and the images that go in it."""
    last = max((at for at, message in enumerate(prompt.messages) if message.role == "user"), default=None)
    return ((message, prompt.images if at == last else ()) for at, message in enumerate(prompt.messages))


def write_content(prompt: Prompt, said: str, others: list[JsonObject], kind: str = "text") -> str | list[JsonObject]:
    """A text, before any other parts. An empty text is never a part, since Anthropic refuses one."""
    if not said:
        return others or said
    if "parts" in prompt.forms:
        # Two where it can be, since a server may read only one of them.
        return [*({"type": kind, "text": it} for it in said.split("\n\n", 1) if it), *others]
    return [{"type": kind, "text": said}, *others] if others else said


def write_role(prompt: Prompt, message: Message) -> str:
    return "developer" if message.role == "system" and "developer" in prompt.forms else message.role


def has_thought(prompt: Prompt, message: Message) -> bool:
    return message.role == "assistant" and "thought" in prompt.forms


def is_serial(prompt: Prompt) -> bool:
    """OpenAI refuses the setting in a request with no tools."""
    return "serial" in prompt.forms and bool(prompt.tools)
