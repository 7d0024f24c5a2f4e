import os

import pytest

from mutbox_shim import channel


def test_a_report_past_the_limit_says_so(tmp_path, monkeypatch):
    descriptor = os.open(tmp_path / "memory", os.O_RDWR | os.O_CREAT)
    os.truncate(descriptor, 1 << 20)
    monkeypatch.setattr(channel, "DESCRIPTOR", descriptor)
    report = channel.Channel()
    report.line("x" * ((1 << 20) - channel.REPORT_AT - len("\n")))
    with pytest.raises(OverflowError, match="passes the limit of 1 MiB"):
        report.line("")
