import csv
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.engine.facts import Evidence, KnownRule, Place
from learning.judges import clustering
from learning.judges.offline import draft_offline, group_offline
from learning.judges.similarity import opposes, similarity
from learning.profiles import load_profile

CODING, INVESTOR = load_profile("coding"), load_profile("investor")
UTC_THRICE = ["store timestamps in UTC", "please store the timestamps in UTC", "Store all timestamps in UTC!"]


def said(*sentences, **fields):
    start = datetime(2026, 3, 2, tzinfo=UTC)
    moments = [start + timedelta(days=n) for n in range(len(sentences))]
    return [
        replace(Evidence(f"s{n}.1", at, at.date(), f"s{n}", "correction", raw, target=f"t{n}"), **fields)
        for n, (at, raw) in enumerate(zip(moments, sentences, strict=True))
    ]


def each(events, **columns):
    return [replace(event, **{name: values[n] for name, values in columns.items()}) for n, event in enumerate(events)]


def grouped(events):
    return [[event.raw for event in group] for group in group_offline(events)]


def rule(text, status="adopted"):
    return KnownRule("L-1", status, text, Place("global"))


@pytest.mark.parametrize(
    "repeats",
    [
        UTC_THRICE,
        ["金额都要标注币种", "金额记得标注币种", "请给金额标注币种"],
        ["テストを先に書いて", "テストを先に書いてください", "まずテストを先に書いて"],
        ["сначала напиши тесты", "сначала напиши тесты!", "Сначала напиши все тесты"],
    ],
)
def test_near_repeats_group_and_the_earliest_is_the_draft(repeats):
    assert grouped(said(*repeats, "wrap the readme")) == [repeats, ["wrap the readme"]]
    draft = draft_offline(said(*repeats), [], [], CODING)
    assert (draft.rule, draft.reach, draft.sure) == (repeats[0], "any", True)


OPPOSITES = [
    ("add a table of contents", "remove the table of contents"),
    ("use pnpm, not npm", "use npm, not pnpm"),
    ("Use npm to install packages.", "use pnpm, not npm"),
    ("delete the branch after merging", "keep the branch after merging"),
    ("squash the commits", "don't squash the commits"),
    ("never squash again", "squash the commits"),
    ("don't remove the banner", "remove the banner"),
    ("wrap lines at 80 columns", "wrap lines at 120 columns"),
    ("put the summary before the table", "put the summary after the table"),
    ("加上同业对比表", "去掉同业对比表"),
    ("同业对比表要保留", "同业对比表不要了"),
    ("给三年的历史数据", "给五年的历史数据"),
]


@pytest.mark.parametrize("pair", OPPOSITES)
def test_opposite_demands_stay_apart(pair):
    assert opposes(*pair)
    assert grouped(said(*pair, *pair)) == [[pair[0]] * 2, [pair[1]] * 2]


@pytest.mark.parametrize(
    "pair",
    [
        ("don't use npm", "use pnpm, not npm"),
        ("don't forget the changelog", "add the changelog"),
        ("don't mock the database in tests", "in tests, never mock the database"),
        ("don't commit lock files", "run the linter before each commit"),
        ("漏了币种", "标注币种"),
        ("group review findings by severity, not file by file", "Keep each test file beside its source module."),
        ("no units again", "show the units"),
        ("又用了本地时间", "别用本地时间"),
        ("list three risks", "list 3 risks"),
        ("wrap at 80 columns", "retry 3 times"),
        ("分别列出各地区收入", "列出各地区收入"),
        ("Delete the branch after merging", "Name the branch after the ticket"),
        ("Remove the feature flag", "Document the feature flag"),
        ("Delete the branch", "Add the ticket number to the branch"),
        ("合并后删除临时分支", "临时分支按工单命名"),
        ("never deploy after five", "deploy after review"),
    ],
)
def test_demands_that_can_both_be_met_do_not_oppose(pair):
    assert not opposes(*pair)


def test_unread_messages_group_only_when_they_are_nearly_the_same():
    alike = ["why is the export slow on Mondays", "why is the export so slow for guests"]
    assert grouped(said(*alike)) == [alike]
    assert grouped(said(*alike, *UTC_THRICE, screened=True)) == [alike[:1], alike[1:], UTC_THRICE]


def test_shared_filler_makes_no_group():
    asked = [f"Can you just tell us a little bit about how you think about {x}?" for x in ("hiring", "debt", "China")]
    assert len(grouped(said(*asked))) == 3


def test_words_that_ask_for_nothing_never_group():
    assert len(grouped(said(*["yes", "continue", "ok, go ahead", "好的，继续"] * 3))) == 12


def test_names_do_not_count_and_do_not_enter_the_rule():
    asked = said("青岚科技的租约何时到期", "远汀的租约何时到期", "QZLM 租约何时到期")
    events = each(asked, target=["600001_青岚科技", "600002_远汀物流", "QZLM_Quazlume"])
    draft = draft_offline(events, [], [], INVESTOR)
    assert len(grouped(events)) == 1
    assert (draft.rule, draft.sure) == ("{公司}的租约何时到期", True)


@pytest.mark.parametrize("field", ["given_intent", "norm"])
def test_paraphrases_that_share_an_intent_or_a_norm_are_one_sure_group(field):
    events = said("which zone is this?", "store as UTC", "local time again", **{field: "timestamps in UTC"})
    assert len(grouped(events)) == 1
    assert draft_offline(events, [], [], CODING).sure


def test_a_norm_that_hides_the_section_does_not_join_redirects():
    events = said("公司沿革不用讲", "股东名单略过", type="redirect", norm="跳过{段落}")
    assert len(grouped(each(events, section=["公司沿革", "股东名单"]))) == 2


def test_different_given_intents_stay_apart_whatever_their_words():
    assert len(grouped(each(said("same words", "same words"), given_intent=["one", "other"]))) == 2


def test_a_mentors_items_join_only_their_duplicates():
    items = ["for banks, ask about funding costs", "for insurers, ask about funding costs"]
    assert grouped(said(*items, items[0], src="mentor")) == [[items[0]] * 2, [items[1]]]


@pytest.mark.parametrize(("labelled_by", "sure"), [("person", True), ("judge", False), ("offline", False)])
def test_only_a_persons_grouping_makes_paraphrases_sure(labelled_by, sure):
    events = said("store as UTC", "which zone is this?", "local time again", intent="utc", labelled_by=labelled_by)
    assert draft_offline(events, [], [], CODING).sure is sure


def test_many_repeats_do_not_carry_a_stranger():
    assert not draft_offline(said("store logs in S3", *UTC_THRICE * 3), [], [], CODING).sure


@pytest.mark.parametrize(("screened", "sure"), [([True, False, False, True], False), ([True, *[False] * 3], True)])
def test_it_is_sure_only_if_the_screened_events_are_not_needed(screened, sure):
    events = each(said(*UTC_THRICE, UTC_THRICE[0]), screened=screened)
    assert draft_offline(events, [], [], CODING).sure is sure


@pytest.mark.parametrize(
    ("rules", "norms", "finding"),
    [
        ([rule("Store timestamps in UTC.")], [], {"same_as": "L-1"}),
        ([rule("Store timestamps in UTC.", "retired")], [], {"same_as": "L-1"}),
        ([rule("Never store timestamps in UTC.")], [], {"contradicts": ("L-1",)}),
        ([rule("Store timestamps in CET.")], [], {}),
        ([rule("Log timestamps in UTC.", "retired")], [], {}),
        ([], ["- Always store timestamps in UTC."], {"covered": "- Always store timestamps in UTC."}),
        ([], ["Do not store timestamps in UTC."], {"norm_conflict": "Do not store timestamps in UTC."}),
    ],
)
def test_resembling_a_rule_or_a_norm_is_reported_and_never_sure(rules, norms, finding):
    alone = draft_offline(said(*UTC_THRICE), [], [], CODING)
    assert draft_offline(said(*UTC_THRICE), rules, norms, CODING) == replace(alone, sure=False, **finding)


def test_unrelated_rules_and_norms_leave_it_sure():
    assert draft_offline(said(*UTC_THRICE), [rule("Never indent with tabs.")], ["# Notes", "Use uv."], CODING).sure


@pytest.mark.parametrize("sentence", ["just get CI green somehow", "never force-push", "drop the tests"])
def test_it_never_decides_near_a_hard_constraint(sentence):
    assert not draft_offline(said(*[sentence] * 3), [], [], CODING).sure


def test_blocks_keep_near_repeats_together(monkeypatch):
    monkeypatch.setattr(clustering, "ALL_PAIRS_UP_TO", 10)
    monkeypatch.setattr(clustering, "BLOCK", 10)
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(150)]
    noise = [" ".join(chance.sample(words, 6)) for _ in range(200)]
    repeats = [*UTC_THRICE, "store new timestamps in UTC"]
    assert repeats in grouped(said(*repeats[:2], *noise, *repeats[2:]))


sentences = st.lists(st.sampled_from([*UTC_THRICE, *OPPOSITES[0], "好", "x"]) | st.text(max_size=12), max_size=8)


@given(sentences)
def test_groups_are_a_partition_whatever_the_order(raws):
    events = said(*raws)
    groups = group_offline(events)
    assert sorted(event.id for group in groups for event in group) == sorted(event.id for event in events)
    assert group_offline(events[::-1]) == groups


@given(st.text(max_size=20), st.text(max_size=20))
def test_similarity_and_opposition_are_symmetric(a, b):
    assert 0 <= similarity(a, b) == similarity(b, a) <= 1
    assert opposes(a, b) == opposes(b, a)


def test_the_groups_it_is_sure_of_are_pure_on_real_queries(shared):
    with (shared / "real" / "banking77.csv").open(encoding="utf-8") as file:
        intent_of = {row["text"]: row["intent"] for row in csv.DictReader(file)}
    groups = [group for group in group_offline(said(*intent_of)) if len(group) >= 3]
    sure = [group for group in groups if draft_offline(group, [], [], CODING).sure]
    pure = [group for group in sure if len({intent_of[event.raw] for event in group}) == 1]
    print(f"{len(pure)} of {len(sure)} sure groups are pure, with {sum(map(len, sure))} of {len(intent_of)} queries")
    assert len(sure) >= 10
    assert len(pure) >= 0.8 * len(sure)
