"""The commands that use a store."""

import typer

from cli.store import (
    audit,
    backup,
    captures,
    check,
    doctor,
    enroll,
    key,
    operators,
    settings,
    site,
    subjects,
    supervisor,
)


def register(app: typer.Typer) -> None:
    commands = (
        *(enroll.enroll, check.verify, check.identify, check.admit),
        *(subjects.subjects, subjects.rename, subjects.end_date, subjects.suspend, subjects.resume),
        *(subjects.unlock, subjects.erase, subjects.purge, subjects.export),
        *(captures.captures, captures.remove_capture, captures.correct_side),
        *(subjects.groups, subjects.pin, subjects.merge, audit.summary),
        *(audit.audit, backup.backup, backup.restore, settings.settings, doctor.doctor, doctor.rebuild),
    )
    for command in commands:
        app.command()(command)
    app.add_typer(supervisor.supervisor, name="supervisor")
    app.add_typer(key.key, name="key")
    app.add_typer(operators.operators, name="operators")
    app.add_typer(site.site, name="site")
