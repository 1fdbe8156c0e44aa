"""The figures of one device, as a table and as a panel of the chart."""

import math
import statistics
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BASELINE = "OpenCL"
COLOURS = {
    "clyth": "#0b5cad",
    "Numba": "#e69f00",
    "Numba CUDA": "#e69f00",
    "Warp": "#8c8c8c",
    "CuPy": "#4dbf9f",
    "Triton": "#cc79a7",
}


class Workload(TypedDict):
    n: int
    ms: dict[str, float | None]  # By tool. None is a failure.


class Figures(TypedDict):
    device: str
    gpu: bool
    repetitions: int
    workloads: dict[str, Workload]
    peers: dict[str, str]  # The version of each that was tried, and where it ran.


def table(figures: Figures) -> str:
    tools = ["clyth", BASELINE, *figures["peers"]]
    ratios: dict[str, list[float]] = {tool: [] for tool in tools[1:]}
    rows = [["workload", "n", *tools]]
    for name, workload in figures["workloads"].items():
        times = workload["ms"]
        rows.append([name, str(workload["n"])])
        for tool in tools:
            time, ours = times.get(tool), times.get("clyth")
            cell = "-" if tool not in times else "FAILED" if time is None else f"{time:.3f}"
            if tool in ratios and time and ours:
                ratios[tool].append(time / ours)
                cell += f" ({time / ours:.2f})"
            rows[-1].append(cell)
    means = [
        f"({statistics.geometric_mean(each):.2f})" if each else "-" for each in ratios.values()
    ]
    rows.append(["geometric mean", "", "", *means])

    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        f"{figures['device']}: medians of {figures['repetitions']} in ms (and over clyth's time)",
        *(f"{peer}: {about}" for peer, about in figures["peers"].items()),
    ]
    for first, *cells in rows:
        lines.append("  ".join([first.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
    return "\n".join(lines)


def draw_panel(axes: "Axes", figures: Figures) -> None:
    """Bars start at the baseline's speed, so one that points left is a loss to it."""
    tools = ["clyth", *figures["peers"]]
    height = 0.82 / len(tools)
    speeds = [1.0]
    for row, workload in enumerate(figures["workloads"].values()):
        if row % 2 == 0:
            axes.axhspan(row - 0.5, row + 0.5, color="#f2f2f2", linewidth=0, zorder=0)
        times = workload["ms"]
        for place, tool in enumerate(tools):
            y = row + (place - (len(tools) - 1) / 2) * height
            time, baseline = times.get(tool), times.get(BASELINE)
            speed, label = 1.0, f"{tool} failed" if tool in times and time is None else ""
            if time and baseline:
                speed = baseline / time
                label = f"{speed:.2f}" if speed < 10 else f"{speed:.0f}"
                axes.barh(y, speed - 1, height * 0.9, left=1, color=COLOURS.get(tool))
                speeds.append(speed)
            axes.annotate(
                label,
                (speed, y),
                (3 if speed >= 1 else -3, -0.5),
                textcoords="offset points",
                ha="left" if speed >= 1 else "right",
                va="center",
                fontsize=9,
                fontweight="bold" if tool == "clyth" else "normal",
            )

    margin = max(max(speeds) / min(speeds), 4) ** 0.13
    low, high = min(speeds) / margin, max(speeds) * margin
    step = 2 if high / low > 200 else 1
    ticks = [2.0**power for power in range(-20, 21, step) if low <= 2.0**power <= high]
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(ticks, [f"{t:.0f}" if t >= 1 else f"1/{math.ceil(1 / t)}" for t in ticks])
    axes.set_xlim(low, high)
    axes.set_xlabel("Speed over hand-written OpenCL (right is faster)")
    axes.axvline(1, color="black", linewidth=1)
    axes.set_yticks(range(len(figures["workloads"])), list(figures["workloads"]))
    axes.set_ylim(len(figures["workloads"]) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines[["left", "right", "top"]].set_visible(False)
    kind = "GPU" if figures["gpu"] else "CPU"
    axes.set_title(f"{kind}: {short_name(figures['device'])}", pad=26, fontsize=11)
    axes.legend(
        handles=[axes.fill([], [], color=COLOURS.get(tool), label=tool)[0] for tool in tools],
        loc="lower center",
        bbox_to_anchor=(0.5, 0.99),
        ncols=len(tools),
        frameon=False,
        handlelength=1,
        handletextpad=0.4,
        columnspacing=1,
    )


def short_name(device: str) -> str:
    """PoCL puts its driver and the architecture before the processor's name."""
    if device.startswith(("pthread-", "cpu-")):
        words = device.split(" ")
        device = " ".join([words[0].rpartition("-")[2], *words[1:]])
    return device.replace("(R)", "").replace("(TM)", "").replace("$", r"\$")


def draw(panels: list[Figures], path: Path) -> None:
    """The file's extension gives the format."""
    from matplotlib.figure import Figure

    bars = max(len(panel["workloads"]) * max(len(panel["peers"]) + 1, 2) for panel in panels)
    chart = Figure((1.5 + 4.25 * len(panels), 1.3 + 0.17 * bars), dpi=160, layout="constrained")
    for index, panel in enumerate(panels):
        draw_panel(chart.add_subplot(1, len(panels), index + 1), panel)
    chart.savefig(path)
