"""Reads a mailbox of customer e-mails, one review per message."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from mvtui.plugin import MvtuiError, ReaderSpec, hookimpl

if TYPE_CHECKING:
    from mvtui.plugin import InputFile, ReadOptions

API_VERSION = 2


def read_messages(file: "InputFile", options: "ReadOptions") -> Iterator[dict[str, str | None]]:
    # Imported here, because every command loads this module.
    from email import message_from_bytes, policy

    with file.open() as stream:
        preamble, *messages = re.split(rb"(?m)^From .*\n", stream.read())
    if preamble.strip():
        raise MvtuiError(f"{file.name} is not a mailbox: it does not start with a 'From ' line.")
    for content in messages:
        message = message_from_bytes(re.sub(rb"(?m)^>(>*From )", rb"\1", content), policy=policy.default)
        body, sent_at = message.get_body(("plain", "html")), getattr(message["date"], "datetime", None)
        lines = body.get_content().splitlines() if body else []
        yield {
            "date": sent_at and sent_at.date().isoformat(),
            "author": str(message["from"] or ""),
            "text": "\n".join(line for line in lines if not line.startswith(">")).strip(),  # without quotes
        }


@hookimpl
def mvtui_readers() -> list[ReaderSpec]:
    sample = Path(__file__).with_name("mvtui_mbox_sample.mbox")
    return [ReaderSpec(name="mbox", summary="E-mail", suffixes=(".mbox",), read=read_messages, sample=sample)]
