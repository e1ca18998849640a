"""Profiles in speedscope's file format (www.speedscope.app/file-format-schema.json)."""

import json
from collections.abc import Sequence

from fwkit.flash.profiling.profile import Profile


def speedscope_json(profiles: Sequence[Profile]) -> str:
    """One view of the functions for each profile, and one of its zones if it has any."""
    frames: dict[str, int] = {}
    views = []
    for profile in profiles:
        subject = f"{profile.renderer or profile.board}, {profile.cycles_source} cycles"
        for kind, stacks in (("functions", profile.stacks), ("zones", profile.zone_stacks)):
            if not stacks:
                continue
            paths = sorted(stacks)
            views.append(
                {
                    "type": "sampled",
                    "name": f"{kind}: {subject}",
                    "unit": "none",  # the format has no unit for cycles
                    "startValue": 0,
                    "endValue": sum(stacks.values()),
                    "samples": [
                        [frames.setdefault(name, len(frames)) for name in path] for path in paths
                    ],
                    "weights": [stacks[path] for path in paths],
                }
            )
    document = {
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": "fwkit",
        "name": f"fwkit profile on {profiles[0].board}",
        "shared": {"frames": [{"name": name} for name in frames]},
        "profiles": views,
    }
    return json.dumps(document)
