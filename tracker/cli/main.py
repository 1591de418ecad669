"""The commands. Each imports what it needs when it runs, so that --help and info start quickly."""

import atexit
import gc
import os
import signal
import sys
import threading
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import tracker
from drivers.errors import InputError, WormtrackError
from tracker.capture.signals import stop_signals
from tracker.cli import embed, export, features, phenotype
from tracker.cli.options import NewFile, RecordingFile, RigFile, flag, option
from tracker.words import counted

app = typer.Typer(
    help="Keep one crawling C. elegans under the microscope, record it, and measure its behaviour.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (export, features, phenotype):
    app.add_typer(commands.app)
app.add_typer(embed.app, name="embed")

Strain = Annotated[str | None, option("TEXT", "Such as N2.")]
Worm = Annotated[str | None, option("ID", "The animal's id. By default, record makes one up.")]
Age = Annotated[str | None, option("TEXT", "Such as 'day 1 adult'.")]
Food = Annotated[str | None, option("TEXT", "Such as OP50.")]
VentralSide = Annotated[str | None, option("SIDE", "clockwise, anticlockwise or unknown.")]
Operator = Annotated[str | None, option("NAME", "Who is recording.")]
Notes = Annotated[str | None, option("TEXT", "Anything else.")]


class FinderMethod(StrEnum):
    AUTO = "auto"
    PUBLISHED = "published"


class ControllerKind(StrEnum):
    SMC1N = "smc1n"
    ZABER = "zaber"
    GRBL = "grbl"


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"wormtrack {version('wormtrack')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def record(
    context: typer.Context,
    rig: Annotated[
        Path | None, option("RIG.toml", "Record with the microscope that this file describes.")
    ] = None,
    sim: Annotated[bool, flag("--sim", "Record a simulated worm.")] = False,
    video: Annotated[Path | None, option("PATH", "Read a video, a TIFF stack, an image or a folder.")] = None,
    out: Annotated[Path | None, option("FILE.h5", "Where to save. Default: named after the worm.")] = None,
    duration: Annotated[float | None, option("SECONDS", "Default: 300, or all of a video.")] = None,
    rate: Annotated[
        float | None, option("HZ", "Frames saved a second. Default: 2, or all of a video's.")
    ] = None,
    method: Annotated[
        FinderMethod, option("auto|published", "How to find the worm. Default: auto.")
    ] = FinderMethod.AUTO,
    start_px: Annotated[
        tuple[float, float] | None, option("X Y", "Start on the worm nearest this pixel.")
    ] = None,
    strain: Strain = None,
    worm: Worm = None,
    age: Age = None,
    food: Food = None,
    ventral_side: VentralSide = None,
    operator: Operator = None,
    notes: Notes = None,
    home_here: Annotated[bool, flag("--home-here", "First set the origin where the stage stands.")] = False,
    seed: Annotated[int | None, option("N", "Simulator: which worm and plate. Default: 0.")] = None,
    fast: Annotated[bool, flag("--fast", "Simulator: run as quickly as possible, and repeatably.")] = False,
    fault: Annotated[
        list[str] | None, option("NAME[@START[+SECONDS]]", "Simulator: make something fail.")
    ] = None,
    fps: Annotated[float | None, option("HZ", "The frame rate of the footage, or for the camera.")] = None,
    um_per_px: Annotated[
        float | None, option("UM", "The footage's scale. Without it, µm stay empty.")
    ] = None,
) -> None:
    """Record one worm, from --rig, --sim or --video."""
    from tracker.cli.progress import showing_progress
    from tracker.recording.description import describe, has_trouble

    options: dict[str, Any] = context.params | {"method": method.value, "faults": fault or ()}
    del options["fault"]
    try:
        with showing_progress() as (on_frame, on_event):
            summary = tracker.record(**options, on_frame=on_frame, on_event=on_event)
    except tracker.RecordingInterrupted as interruption:
        _say(describe(interruption.summary))
        raise typer.Exit(1) from None
    _say(describe(summary))
    raise typer.Exit(int(has_trouble(summary)))


@app.command()
def info(
    file: RecordingFile, as_json: Annotated[bool, flag("--json", "Print JSON, for scripts.")] = False
) -> None:
    """Say what a recording holds."""
    from tracker.recording.description import describe, to_json

    with tracker.open_recording(file) as recording:
        print((to_json if as_json else describe)(recording.summary(), recording.metadata))


@app.command()
def correct(
    context: typer.Context,
    file: RecordingFile,
    strain: Strain = None,
    worm: Worm = None,
    age: Age = None,
    food: Food = None,
    ventral_side: VentralSide = None,
    operator: Operator = None,
    notes: Notes = None,
) -> None:
    """Correct a recording's details, such as its strain.

    They go in FILE.h5.corrected.json, which must stay beside it. The recording itself is not changed.
    """
    options = context.params | {"worm_id": worm, "worm": None, "file": None}
    if not (details := {name: text for name, text in options.items() if text is not None}):
        raise InputError("Say what to correct, such as --strain N2.")
    tracker.correct(file, **details)
    info(file)


@app.command()
def repair(file: RecordingFile, out: NewFile) -> None:
    """Copy an interrupted recording into a plain HDF5 file."""
    tracker.repair(file, out)
    with tracker.open_recording(out) as recording:
        print(f"Wrote {counted(len(recording), 'frame')} to {out}.")


@app.command()
def home(
    rig: RigFile,
    here: Annotated[bool, flag("--here", "Take the present position, and move nothing.")] = False,
) -> None:
    """Set the origin of positions and ranges."""
    tracker.home(rig, here=here)
    print(f"The origin is set {'where the stage stands' if here else 'at the home switches'}.")


@app.command()
def move(
    rig: RigFile,
    to: Annotated[tuple[float, float] | None, option("X_UM Y_UM", "Go to this position.")] = None,
    by: Annotated[
        tuple[float, float] | None, option("X_UM Y_UM", "Jog by this step. Needs no origin.")
    ] = None,
) -> None:
    """Move the stage, and print the position read back."""
    if (target_um := to or by) is None or (to and by):
        raise InputError("Give either --to X_UM Y_UM or --by X_UM Y_UM.")
    print(*(round(um, 4) for um in tracker.move(rig, *target_um, relative=to is None)))


@app.command()
def calibrate(rig: RigFile) -> None:
    """Calibrate the rig from test moves, and save the result.

    Measures scale, rotation, backlash and camera delay. The stage moves by up to 2 mm.
    """
    result = tracker.calibrate(rig)
    print(f"Scale         {result.um_per_px:.5g} µm/px")
    print(f"Rotation      {result.rotation_deg:.2f}°, {'' if result.mirrored else 'not '}mirrored")
    print(f"Backlash      {result.backlash_um[0]:g} µm in x, {result.backlash_um[1]:g} µm in y")
    print(f"Camera delay  {result.camera_delay_ms:g} ms")
    print(f"Residual      {result.residual_px:.2f} px")
    print(f"Written to {rig}.")


@app.command()
def doctor(
    rig: Annotated[Path | None, option("RIG.toml", "Also test the devices of this rig.")] = None,
    folder: Annotated[Path, option("FOLDER", "Where to test the disk. Default: here.")] = Path(),
    save_exchange: Annotated[
        Path | None, option("FILE", "Save all that the stage is sent and answers.")
    ] = None,
) -> None:
    """Check this computer and a rig, moving nothing."""
    from tracker.doctor.checkup import checkup
    from tracker.doctor.result import Outcome

    has_failed = False
    for result in checkup(tracker.load_rig(rig) if rig else None, folder, save_exchange):
        print(result, flush=True)
        has_failed |= result.outcome is Outcome.FAILED
    if save_exchange:
        print(f"The exchange is in {save_exchange}.")
    raise typer.Exit(int(has_failed))


@app.command()
def simulate(
    controller: Annotated[
        ControllerKind, option("smc1n|zaber|grbl", "Default: smc1n.")
    ] = ControllerKind.SMC1N,
    pty: Annotated[bool, flag("--pty", "Serve on a pseudo-terminal instead of a socket.")] = False,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The TCP port; 0 takes a free one.")
    ] = 0,
    fault: Annotated[list[str] | None, option("NAME[@START[+SECONDS]]", "Make something fail.")] = None,
) -> None:
    """Serve a simulated stage controller, and print its port."""
    from drivers.clock import SystemClock
    from drivers.stages.settings import StageSettings
    from hardware_sim.controller.makes import switched_on
    from hardware_sim.faults import STAGE_FAULTS, Fault, Faults
    from hardware_sim.serve import served_on_pty, served_on_socket
    from hardware_sim.settings import SimSettings

    planned = [Fault.parse(text) for text in fault or ()]
    if any(one.kind not in STAGE_FAULTS for one in planned):
        raise InputError(f"This simulates only a stage. Choose faults from: {', '.join(STAGE_FAULTS)}.")
    faults = Faults(SystemClock(), planned)
    device = switched_on(StageSettings(driver="sim"), SimSettings(controller=controller.value), faults)
    with served_on_pty(device) if pty else served_on_socket(device, port) as name:
        print(name, flush=True)
        while not threading.Event().wait(0.5):
            pass


def main() -> None:
    atexit.register(gc.freeze)  # collecting every library's objects on the way out takes 0.3 s
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # its complaints about a file repeat ours
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # Windows code pages
    for number in stop_signals():  # so that each stops a move, even in a background job
        signal.signal(number, signal.default_int_handler)
    try:
        # On Windows, Typer would expand *, ~ and %NAME% in the notes and the strain, as if they were paths.
        app(windows_expand_args=sys.argv[1:2] not in (["record"], ["correct"]))
    except (WormtrackError, OSError) as error:
        _fail(str(error), error, 2 if isinstance(error, InputError) else 1)
    except Exception as error:
        _fail(f"{error!r}. This is a fault in wormtrack: please report it.", error, 1)
    except SystemExit as status:
        sys.exit(1 if status.code == 128 + signal.SIGINT else status.code)


def _say(text: str) -> None:
    """A terminal or pipe that has gone away does not make a good recording a failure."""
    try:
        print(text, flush=True)
    except OSError:
        sys.stdout = None


def _fail(message: str, error: Exception, status: int) -> None:
    print(f"Error: {message}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
    sys.exit(status)
