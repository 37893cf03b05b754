"""The `retinaid` command: its subcommands, the options that all of them take, and how a run ends."""

import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from cli import compare, crosscheck, demo, evaluate, experiments, output, shortcut, trace, train, window
from cli.store import register as register_store_commands
from engine.errors import RetinaIDError

SHARED_OPTIONS = ("store", "json")

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

app.command()(demo.demo)
app.command()(shortcut.shortcut)
register_store_commands(app)
app.command()(compare.compare)
app.command()(trace.trace)
app.command()(crosscheck.crosscheck)
app.command()(evaluate.evaluate)
app.command()(experiments.study)
app.command()(experiments.reproduce)
app.command()(train.train)


def _remember(parameter: typer.CallbackParam, value: Any) -> None:
    if value:
        setattr(output.options, str(parameter.name), value)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import PackageNotFoundError, version

        try:
            typer.echo(f"RetinaID {version('retinaid')}")
        except PackageNotFoundError:
            typer.echo("RetinaID, run from its source folder")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def retinaid(
    context: typer.Context,
    store: Annotated[
        Path | None,
        typer.Option(
            "--store",
            callback=_remember,
            expose_value=False,
            help="The database. Default: RETINAID_STORE, or one in your data folder.",
        ),
    ] = None,
    json: Annotated[
        bool,
        typer.Option(
            "--json",
            callback=_remember,
            expose_value=False,
            is_eager=True,
            help="Print one JSON object a line.",
        ),
    ] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Recognize people by their retinal vessels. With no command, open the window.

    Exit codes: 0 done or match, 1 no match, 2 error, 3 retake, 4 denied.
    """
    if context.invoked_subcommand is None:
        raise typer.Exit(window.open_window(output.options.store))


def _share_options(group: Any, options: list[Any]) -> None:
    for command in getattr(group, "commands", {}).values():
        command.params.extend(options)
        _share_options(command, options)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code. No failure exits with 1, which means "no match"."""
    output.reset()
    root = typer.main.get_command(app)
    _share_options(root, [option for option in root.params if option.name in SHARED_OPTIONS])
    try:
        # On Windows, Typer would read eye1.jpg for eye[1].jpg, and put variables into names with $ or %.
        code = root.main(arguments, prog_name="retinaid", standalone_mode=False, windows_expand_args=False)
        return int(code or output.Exit.DONE)
    except (RetinaIDError, OSError) as error:
        output.failure(error)
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "retinaid")
        output.failure(output.UsageError(f"{error.format_message().rstrip('.')}. See: {command} --help"))
    except typer.Abort:
        output.note("Canceled.")
    except SystemExit as stop:  # Typer exits with 1 when its own output meets a closed pipe.
        if not stop.code:
            return output.Exit.DONE
    except Exception:
        for line in traceback.format_exc().splitlines():
            output.note(line)
    return output.Exit.ERROR
