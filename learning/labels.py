"""What pages call the values that are stored in English, and the tone in which they show them."""

from typing import Any

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

LABELS: dict[str, dict[str, Any]] = {
    "status": {
        "trial": _("On trial"),
        "extended": _("Trial extended"),
        "adopted": pgettext_lazy("a rule after its trial", "Adopted"),
        "suspended": _("Suspended"),
        "retired": _("Retired"),
    },
    "retire_reason": {
        "user-revoked": _("Revoked"),
        "trial-failed": _("Failed its trial"),
        "low-freq": _("Rarely needed"),
        "cap-eviction": _("Made room for another"),
        "upstreamed": _("Now part of the skill"),
    },
    "layer": {"global": _("Everywhere"), "overlay": _("One skill"), "target": _("One target")},
    "rule_kind": {
        "question": _("Must-answer question"),
        "preference": _("Preference"),
        "de-emphasis": _("De-emphasis"),
    },
    "proposal_kind": {
        "amendment": _("Amendment"),
        "new-skill": _("New skill"),
        "norm-conflict": _("Conflicts with your norms"),
        "de-emphasis": _("De-emphasis"),
        "reinforce": _("Reinforce"),
        "cap": _("Cap reached"),
        "suspension": _("Suspension"),
        "restore": _("Restore"),
        "mentor": _("Taught"),
        "suggestion": _("Suggestion"),
        "returned": _("Vetoed before"),
    },
    "proposal_status": {
        "open": _("Undecided"),
        "queued": _("Waiting for a trial slot"),
        "adopted": _("Adopted"),
        "rejected": _("Rejected"),
        "dismissed": _("Dismissed"),
        "deferred": _("Deferred"),
        "closed": _("Closed"),
    },
    "veto_kind": {"rejected": _("Rejected"), "revoked": _("Revoked"), "blocked": _("Blocked")},
    "event_type": {
        "correction": _("Correction"),
        "redirect": _("Redirect"),
        "follow-up": _("Follow-up"),
        "question": _("Question"),
        "approval": _("Approval"),
    },
    "source": {
        "trial-log": _("Trial log"),
        "event": _("Event"),
        "agent": _("Agent"),
        "judge": _("Judge"),
        "person": _("Person"),
    },
    "trigger": {"manual": _("By hand"), "due": _("Automatic"), "replay": _("Backtest"), "mentor": _("Taught")},
    "round_status": {"queued": _("Queued"), "running": _("Running"), "done": _("Done"), "failed": _("Failed")},
    "condition": {
        "trigger": _("Trigger"),
        "sector": _("Sector"),
        "scenes": _("Scenes"),
        "skills": _("Skill"),
        "quick_look": _("In quick-look tasks"),
    },
    "question_kind": {
        "capture": _("Capture"),
        "label": _("Labelling"),
        "draft": _("Drafting"),
        "check": _("Trial check"),
        "scan": _("Conflict scan"),
    },
    "question_status": {"pending": _("Unanswered"), "outdated": _("Outdated"), "answered": _("Answered")},
    "action": {
        "activated": _("Came into force"),
        "adopted": _("Adopted"),
        "extended": _("Trial extended"),
        "untested": _("Untested"),
        "suspended": _("Suspended"),
        "retired": _("Retired"),
        "revoked": _("Revoked"),
        "restored": _("Restored"),
        "undone": _("Undone"),
        "edited": _("Reworded"),
        "rewritten": _("Rewritten"),
        "edit-refused": _("Edit refused"),
        "confirmed": _("Confirmed"),
        "spot-check": _("Spot check"),
        "kept": _("Kept"),
        "absorbed": _("Now part of the skill"),
        "shared": _("Shared with the team"),
        "proposed": _("Proposed"),
        "redrafted": _("Redrafted"),
        "open": _("Reopened"),
        "queued": _("Waiting for a trial slot"),
        "rejected": _("Rejected"),
        "deferred": _("Deferred"),
        "dismissed": _("Dismissed"),
        "closed": _("Closed"),
        "proposal-closed": _("Proposal closed"),
        "blocked": _("Blocked"),
        "unblocked": _("Block lifted"),
        "merged": _("Groups merged"),
        "split": _("Group split"),
        "imported": _("Imported"),
        "event-recorded": _("Event recorded"),
        "forgotten": _("Forgotten"),
        "registered": _("Workspace registered"),
        "hosted": _("Workspace created"),
        "moved": _("Folder moved"),
        "trusted": _("Trusted"),
        "profile-changed": _("Profile changed"),
        "configured": _("Setting changed"),
        "role-set": _("Role set"),
        "rebuilt": _("Files rebuilt"),
        "chat": _("Asked in chat"),
    },
    "actor": {
        "smlearn": "SM Learn",
        "person": _("You"),
        "agent": _("Agent"),
        "person (file edit)": _("You, in the file"),
        "person (asked by agent)": _("You, asked by the agent"),
        "person (chat)": _("You, in chat"),
    },
}

TONES = {
    "good": ("adopted", "activated", "restored", "confirmed", "done", "approval"),
    "info": ("trial", "extended", "queued", "running", "mentor", "suggestion", "new-skill", "restore", "follow-up"),
    "warn": ("suspended", "amendment", "norm-conflict", "cap", "suspension", "returned", "correction", "redirect"),
    "bad": ("blocked", "failed"),
}


def label_of(value: str, family: str) -> str:
    return str(LABELS[family].get(value, value))


def tone_of(value: str) -> str:
    return next((tone for tone, values in TONES.items() if value in values), "")
