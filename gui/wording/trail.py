"""The audit trail in plain words."""

import ast
import re
from contextlib import suppress

from enrollment_db import AuditEntry, Decision
from gui.theme import Tone
from gui.wording.phrases import counted, phrase

ADMISSION = "manual_admission"
USED_PHOTOGRAPH = "Used photograph"
OFFLINE = "made without the server"
"""Ends the detail of an entry that waited at its station."""
ACTIONS = {
    "verify": "Check of an id",
    "identify": "Identify",
    "admit": "Manual admission",
    "enroll": "Enrollment",
    "erase": "Erasure",
    "suspend": "Suspension",
    "resume": "Resumed",
    "lock": "Lock",
    "unlock": "Unlocked",
    "rename": "New id or name",
    "end_date": "End date",
    "groups": "Groups",
    "pin": "PIN",
    "merge": "Merge",
    "remove_capture": "Capture removed",
    "correct_side": "Side corrected",
    "view_capture": "Picture viewed",
    "export": "Export or backup",
    "restore": "Restore",
    "undo_restore": "Restore undone",
    "settings": "Setting",
    "operator": "Account",
    "sign_in": "Sign-in",
    "supervisor": "Supervisor",
    "station": "Station",
    "key": "Key",
    "rebuild": "Templates rebuilt",
    "damage": "Trail damaged",
}
OUTCOMES = {
    Decision.MATCH.value: ("Match", Tone.GOOD),
    ADMISSION: ("Admitted", Tone.INFO),
    Decision.RETAKE.value: ("Retake", Tone.WARN),
    Decision.NO_MATCH.value: ("No match", Tone.BAD),
    Decision.DENIED.value: ("Denied", Tone.BAD),
    Decision.ERROR.value: ("Not checked", Tone.WARN),
    "refused": ("Refused", Tone.WARN),
    "done": ("Done", Tone.MUTED),
}
REASONS = {
    "dark": "Too dark",
    "overexposed": "Too bright",
    "not_a_retina": "No retina seen",
    "no_frame": "No photograph arrived",
    "no_disc": "Optic disc not in view",
    "little_shared": "Too little in common with the enrolled view",
    "several_eyes": "Several eyes in one picture",
    "replay": "Photograph used before",
    "changed": "Enrollment changed meanwhile",
    "different_eye": "Another eye",
    "ambiguous": "Matches several subjects",
    "side_not_enrolled": "That side is not enrolled",
    "unknown_subject": "Unknown id",
    "not_admitted_here": "Not in a group that this door admits",
    "duplicate": "Enrolled under another id",
    "new_eye": "Matches none of the subject's captures",
    "third_eye": "Neither of the subject's eyes",
    "eye_or_pin": "Another eye, or a wrong PIN",
    "other_name": "The id has another name",
}
SETTINGS = {
    "operator": "Operator",
    "station": "Station name",
    "threshold": "Security level",
    "retention_days": "Retention",
    "source": "Source",
    "delete_consumed": "Deleting used photographs",
    "backup_folder": "Daily backup folder",
    "backups_kept": "Daily backups to keep",
    "consent_text": "Consent wording",
    "hands_free": "Hands-free Identify",
    "require_pin": "Asking for a PIN",
    "admits": "Groups let in",
    "idle_lock_minutes": "Lock after idle time",
}
VALUE = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\S+"""
SETTING_CHANGE = re.compile(rf"(\w+): (?:({VALUE}) → )?({VALUE})")
RENAMING = re.compile(r"(.*?) \((.*)\) → (.*?) \((.*)\)")


def action(entry: AuditEntry) -> str:
    return ACTIONS.get(entry.action) or phrase(entry.action)


def is_used_photograph(entry: AuditEntry) -> bool:
    """Version 0.1.0 said so only in the detail."""
    return entry.outcome == Decision.MATCH and "replay" in (entry.reason, *entry.detail.split("; "))


def outcome(entry: AuditEntry) -> str:
    if is_used_photograph(entry):
        return USED_PHOTOGRAPH
    return OUTCOMES[entry.outcome][0] if entry.outcome in OUTCOMES else phrase(entry.outcome)


def tone(entry: AuditEntry) -> Tone:
    return Tone.WARN if is_used_photograph(entry) else OUTCOMES.get(entry.outcome, ("", Tone.PLAIN))[1]


def reason(code: str | None) -> str:
    return REASONS.get(code or "") or phrase(code)


def subject(entry: AuditEntry) -> str:
    return entry.subject or ("(erased)" if entry.pseudonym else "")


def detail(entry: AuditEntry) -> str:
    """The reason and the detail. What cannot be reworded is shown as it was recorded."""
    text = entry.detail.removesuffix(OFFLINE).removesuffix("; ")
    if entry.action == "settings" and (change := SETTING_CHANGE.fullmatch(text)):
        with suppress(ValueError, SyntaxError):
            text = _setting_change(*change.groups())
    elif entry.action == "rename" and (renaming := RENAMING.fullmatch(text)):
        text = _renaming(*renaming.groups())
    elif entry.action == "end_date" and text:
        text = "End date removed" if text == "none" else f"Denied after {text}"
    elif entry.action == "groups" and text:
        text = "In no group" if text == "none" else f"Now in {text}"
    elif entry.action == "pin":
        text = "Wrong PIN" if entry.outcome == "refused" else text and f"PIN {text}"
    elif entry.action == "merge" and text:
        text = f"Took in {text.removesuffix(' ()')}"
    elif entry.action == "damage":
        return text
    elif entry.action == "station":
        text = text.replace(" → ", " replaced by ")
    elif entry.action in ("verify", "identify"):
        text = "; ".join(part for part in text.split("; ") if part != "replay")
    return " · ".join(filter(None, [reason(entry.reason), text, OFFLINE * entry.detail.endswith(OFFLINE)]))


def in_full(entry: AuditEntry) -> str:
    score = "" if entry.score is None else f"score {entry.score:.1f}"
    facts = f"{action(entry)}: {outcome(entry)}", entry.name, subject(entry), detail(entry), score
    return " · ".join(
        filter(None, [*facts, f"by {entry.operator} at {entry.station}", f"receipt {entry.receipt}"])
    )


def _setting_change(name: str, old: str | None, new: str) -> str:
    label, value = SETTINGS.get(name) or phrase(name), ast.literal_eval(new)
    if isinstance(value, bool):
        return f"{label} turned {'on' if value else 'off'}"
    before = "" if old in (None, "''") else f" (was {_value(name, ast.literal_eval(str(old)))})"
    return f"{label} {'cleared' if value == '' else f'set to {_value(name, value)}'}{before}"


def _value(name: str, value: float | str) -> str:
    if isinstance(value, str):
        return f"“{value}”"
    if name == "threshold":
        return f"one in {round(1 / value):,}"
    unit = {"retention_days": "day", "idle_lock_minutes": "minute"}.get(name)
    return counted(int(value), unit) if unit else f"{value:,}"


def _renaming(old_id: str, old_name: str, new_id: str, new_name: str) -> str:
    changes = (("Id", old_id, new_id), ("Name", old_name, new_name))
    return "; ".join(
        f"{what} set to “{new}”" + f" (was “{old}”)" * bool(old) for what, old, new in changes if old != new
    )
