"""The worm's speed during the present recording."""

import numpy as np

from gui.widgets.plots import SpeedPlot
from tracker.bench.run import Run

SHORTEST_S, LONGEST_S = 60, 300  # of the time axis


class LiveSpeed(SpeedPlot):
    def __init__(self) -> None:
        super().__init__()
        for side in ("left", "bottom"):  # too little room; its heading says it
            self.item.getAxis(side).showLabel(False)
        self._until_s = 0.0

    def show_run(self, run: Run | None) -> None:
        time_s, speed = run.recent_speed() if run else (np.empty(0), np.empty(0))
        until_s = float(time_s.max(initial=0))
        if until_s != self._until_s:
            self._until_s = until_s
            span_s = min(max(until_s, SHORTEST_S), (run and run.plan.duration_s) or LONGEST_S, LONGEST_S)
            from_s = max(until_s - span_s, float(time_s.min(initial=until_s)))
            self.show_speed(time_s, speed, from_s, from_s + span_s)
