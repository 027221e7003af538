"""The forms in which a person's sentence may stand in a rule."""

from django.db.models import F, QuerySet

from learning.capture.quotations import FORGOTTEN, Quotations
from learning.judges.names import without_name
from learning.models import Event, History, Rule, Workspace
from learning.profiles.schema import Profile
from learning.selectors.facts import active_rules, phrase_of


def forms_of(events: QuerySet[Event], profile: Profile) -> list[str]:
    """As it was said, in its abstract form, and as the offline judge words it, with names replaced."""
    forms = []
    for raw, norm, target in events.exclude(raw="").values_list("raw", "norm", "target").iterator():
        forms += [raw, norm, without_name(raw, target, profile.placeholders[0]) if profile.placeholders else ""]
    return list(filter(None, dict.fromkeys(forms)))


def rules_in_their_words(workspace: Workspace) -> list[Rule]:
    """The rules in force that forgetting everything would revoke."""
    rules = list(active_rules(workspace))
    # A rule is worded from what was said before it started.
    earliest = workspace.events.filter(rules__in=rules, at__lte=F("rules__created_at")).distinct()
    quotations = Quotations(forms_of(earliest, workspace.profile))
    return [rule for rule in rules if quotations.occur_in(rule.text)]


def wordings_of(rule: Rule) -> list[str]:
    """Every text that the rule has had, also as a proposal, and its phrase."""
    changes = rule.history.values_list("before", "after")
    texts = [state.get("text") for change in changes for state in change]
    texts += History.objects.filter(proposal__result=rule).values_list("after__text", flat=True)
    drafted = (rule.question.answer or {}).get("rule") if rule.question else ""
    return [
        text
        for text in dict.fromkeys([rule.text, rule.norm, phrase_of(rule), drafted, *texts])
        if text and text != FORGOTTEN
    ]
