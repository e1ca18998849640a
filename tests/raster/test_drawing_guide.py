"""Follows docs/drawing.md as written, on the virtual board."""

import re
import runpy
import shlex
from pathlib import Path

import numpy as np
from elftools.elf.elffile import ELFFile
from PIL import Image

GUIDE = (Path(__file__).parents[2] / "docs" / "drawing.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def test_the_gauge_is_the_same_from_c_and_from_python(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("gauge.c").write_text(blocks("c")[0])
    Path("gauge.py").write_text(blocks("python")[0])
    for line in "".join(blocks("sh")).splitlines():
        program, *arguments = shlex.split(line)
        if program == "python":
            runpy.run_path(*arguments)
        else:
            result = cli(*arguments)
            assert result.exit_code == 0, result.output
    device, host = (np.asarray(Image.open(name)) for name in ("gauge.png", "host.png"))
    assert np.array_equal(device, host)
    assert len(np.unique(host.reshape(-1, 4), axis=0)) > 20

    # With only these features named, neither the rasteriser's others nor the builder's are linked.
    features = "FWKIT_RASTER_FEATURES=FWKIT_FEATURE_STROKES|FWKIT_FEATURE_TEXT"
    inputs = "gauge.c", "digits.font", "--board", "stm32f469disco"
    assert cli("build", *inputs, "-D", features, "-o", "gauge.elf").exit_code == 0
    with Path("gauge.elf").open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
        names = " ".join(s.name for s in symbols if s["st_info"]["type"] == "STT_FUNC")
    assert "fwkit_pen_join" in names
    assert not re.findall(r"\w*(?:dash|gradient|write_pattern|image|validate|ellipse)\w*", names)
