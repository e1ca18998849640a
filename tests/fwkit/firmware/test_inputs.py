import pytest

from fwkit.firmware.inputs import is_finished_image


@pytest.mark.parametrize(
    ("name", "contents", "is_finished"),
    [
        ("app", b"\x7fELF", True),
        ("app.out", b"\x7fELF", True),
        ("app.HEX", b":", True),
        ("app.o", b"\x7fELF", False),
        ("app", b"#!", False),
    ],
)
def test_an_elf_file_is_finished_firmware_whatever_its_name(tmp_path, name, contents, is_finished):
    (tmp_path / name).write_bytes(contents)
    assert is_finished_image([tmp_path / name]) == is_finished
