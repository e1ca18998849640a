"""`fwkit doctor --calibrate`."""

from fwkit.flash.virtual.options import Faults


def statuses(fields):
    return {check["name"]: check["status"] for check in fields["checks"]}


def test_the_virtual_board_passes_and_claims_no_measurement(fwkit):
    result = fwkit("doctor", "--calibrate", "--probe", "virtual", "--json")
    assert result.exit_code == 0, result.output
    assert statuses(result.json) == dict.fromkeys(
        ("clock", "SDRAM", "FPU", "console", "display"), "ok"
    )
    assert {timing["measured_cycles"] for timing in result.json["timings"]} == {None}
    cycles = {timing["name"]: timing["modelled_cycles"] for timing in result.json["timings"]}
    # By Arm's tables, with a few cycles for each of the 100 turns of the loop.
    assert 3200 < cycles["3,200 additions"] < 3700
    assert 14 * 3200 <= cycles["3,200 float divisions"] < 15.2 * 3200
    assert cycles["3,200 SDRAM loads, each in a new row"] > cycles["3,200 consecutive SDRAM loads"]


def test_a_board_behind_an_st_link_is_measured_and_each_check_fails_alone(stlink, fwkit):
    """This board keeps no pace with the host's clock, and its probe has no serial port."""
    result = fwkit("doctor", "--calibrate", "--json")
    assert result.exit_code == 4
    assert statuses(result.json) == {
        "clock": "failed",
        "SDRAM": "ok",
        "FPU": "ok",
        "console": "failed",
        "display": "ok",
    }
    assert all(timing["measured_cycles"] >= 3200 for timing in result.json["timings"])


def test_a_dead_crystal_is_named(stlink, fwkit):
    stlink.chip.faults = Faults(dead_crystal=True)
    result = fwkit("doctor", "--calibrate")
    assert result.exit_code == 4
    assert "start-up" in result.stdout and "HSE" in result.stdout
