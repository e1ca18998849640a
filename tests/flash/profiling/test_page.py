"""The HTML report, in a real browser."""

import html
import json
import re
import subprocess

import pytest
from PIL import Image

from fwkit.flash.profiling.page import profile_page
from fwkit.flash.profiling.profile import Profile, Zone

MARKUP = """</script><img src=x onerror="document.title='ran'">&amp; $body 'é'"""

PROFILE = Profile(
    board="stm32f469disco",
    clock_hz=180_000_000,
    cycles=1000,
    cycles_source="modelled",
    scope="marks",
    renderer=MARKUP,
    zones=(Zone((MARKUP,), 1, 900, 900, 900, 900, True),),
    stacks={("main",): 100, ("main", "draw"): 150, ("main", "draw", MARKUP): 600, ("tick",): 150},
    frame=Image.new("RGB", (40, 24), (10, 200, 30)),
    warnings=(MARKUP,),
)

# Uses the page as a reader would, and leaves what it saw where --dump-dom prints it.
VISITOR = """<script>addEventListener("load", () => {
  const graph = document.querySelectorAll(".flame")[1];
  const widths = () => Object.fromEntries([...graph.children].map((box) =>
    [box.textContent, Math.round(100 * box.offsetWidth / graph.offsetWidth)]));
  const seen = {whole: widths()};
  [...graph.children].find((box) => box.textContent == "draw").click();
  seen.zoomed = widths();
  graph.firstChild.click();
  seen.restored = widths();
  const canvas = document.createElement("canvas").getContext("2d");
  canvas.drawImage(document.images[0], 0, 0);
  seen.pixel = [...canvas.getImageData(39, 23, 1, 1).data];
  seen.images = document.images.length;
  seen.title = document.title;
  seen.cells = [...document.querySelectorAll("td:first-child")].map((cell) => cell.textContent);
  seen.links = document.querySelectorAll("[href], [src]:not([src^='data:'])").length;
  document.body.innerHTML = "<pre></pre>";
  document.body.firstChild.textContent = JSON.stringify(seen);
});</script>"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    (folder / "page.html").write_text(profile_page([PROFILE], MARKUP) + VISITOR, encoding="utf-8")
    command = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]
    command += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += [f"--user-data-dir={folder / 'profile'}", (folder / "page.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    return json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom)[1]))


def test_boxes_are_as_wide_as_their_cycles_and_zoom(seen):
    assert seen["whole"] == {"all": 100, "main": 85, "draw": 75, MARKUP: 60, "tick": 15}
    assert seen["zoomed"] == {"all": 100, "main": 100, "draw": 100, MARKUP: 80, "tick": 0}
    assert seen["restored"] == seen["whole"]


def test_the_frame_is_in_the_page_which_refers_to_nothing_else(seen):
    assert seen["pixel"] == [10, 200, 30, 255]
    assert seen["links"] == 0


def test_names_stay_text(seen):
    assert seen["title"] == f"{MARKUP}: fwkit profile"
    assert seen["images"] == 1
    assert seen["cells"].count(MARKUP) == 2
