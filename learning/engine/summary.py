"""The few lines that tell the person what a round did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from learning.engine.fates import plural
from smlearn_base.words import Words

KINDS = {
    "question": Words("must-answer question", "必答问题"),
    "preference": Words("preference", "偏好"),
    "de-emphasis": Words("de-emphasis", "降权"),
}


@dataclass(frozen=True)
class NewRule:
    id: str
    home: str
    kind: str
    text: str
    events: int
    targets: int
    on_trial: bool


@dataclass(frozen=True)
class RoundFacts:
    number: int
    events: int
    sessions: int
    targets: int
    groups: int
    new_rules: Sequence[NewRule] = ()
    adopted: Sequence[str] = ()
    suspended: Sequence[str] = ()
    spot_checks: Sequence[str] = ()
    blocked: Sequence[Words] = ()
    proposals: int = 0
    watched: int = 0
    top_fingerprint: str = ""
    top_lack: Words | None = None
    dropped: int = 0
    escalated: Sequence[Words] = ()
    suggested: Sequence[tuple[str, str]] = ()  # the id and text of each "from now on" that awaits a yes
    texts: Mapping[str, str] = field(default_factory=dict)  # of the rules that are named by id

    def named(self, codes: Sequence[str]) -> list[str]:
        return [f"{code} {self.texts.get(code, '')}".strip() for code in codes]

    @property
    def trials(self) -> bool:
        return any(rule.on_trial for rule in self.new_rules)


def summary(facts: RoundFacts) -> Words:
    return Words("\n   ".join(_english(facts)), "\n   ".join(_chinese(facts)))


def _english(facts: RoundFacts) -> list[str]:
    lines = [
        f"🧠 SM Learn (round {facts.number}): read {plural(facts.events, 'event')} "
        f"({plural(facts.sessions, 'session')} · {plural(facts.targets, 'target')}) → {plural(facts.groups, 'group')}"
    ]
    if facts.new_rules:
        lines.append(f"{plural(len(facts.new_rules), 'rule')} now in force{' (on trial)' if facts.trials else ''}:")
    lines += [
        f"{rule.id} [{rule.home}] {KINDS[rule.kind].en}: {rule.text} "
        f"({plural(rule.events, 'event')} · {plural(rule.targets, 'target')})"
        for rule in facts.new_rules
    ]
    if facts.adopted:
        lines += ["Adopted:", *facts.named(facts.adopted)]
    if facts.suspended:
        lines.append(f'{len(facts.suspended)} suspended (failed trial; "restore {facts.suspended[0]}" brings it back):')
        lines += facts.named(facts.suspended)
    lines += [words.en for words in facts.escalated]
    lines += [f"Blocked. {reason.en}" for reason in facts.blocked]
    if facts.spot_checks:
        lines += [
            "Are you using these? Answer in the dashboard or with `smlearn confirm`:",
            *facts.named(facts.spot_checks),
        ]
    lines += [f'{code} could be a rule: {text} (say "adopt {code}")' for code, text in facts.suggested]
    if facts.proposals:
        lines.append(f'{plural(facts.proposals, "proposal")} for you to decide; say "show proposals"')
    if facts.top_lack:
        lines.append(
            f"Watching {plural(facts.watched, 'group')} (top: “{facts.top_fingerprint}” needs {facts.top_lack.en}); "
            'say "show watch pool"'
        )
    if facts.dropped:
        lines.append(f"{plural(facts.dropped, 'message')} over the quota dropped, so counts are lower bounds")
    return [*lines, 'Undo any rule: "revoke L-xxx" · Audit: "show what you learned"']


def _chinese(facts: RoundFacts) -> list[str]:
    lines = [
        f"🧠 自主学习（第 {facts.number} 轮）：处理 {facts.events} 条事件"
        f"（{facts.sessions} 会话 · {facts.targets} 标的）→ 聚 {facts.groups} 簇"
    ]
    if facts.new_rules:
        lines.append(f"自动生效 {len(facts.new_rules)} 条{'（试用中）' if facts.trials else ''}：")
    lines += [
        f"{rule.id} [{rule.home}] {KINDS[rule.kind].zh}：{rule.text}（证据 {rule.events} 次·{rule.targets} 标的）"
        for rule in facts.new_rules
    ]
    if facts.adopted:
        lines += ["转正：", *facts.named(facts.adopted)]
    if facts.suspended:
        lines.append(f'停用 {len(facts.suspended)} 条（试用失败，"恢复 {facts.suspended[0]}"可复活）：')
        lines += facts.named(facts.suspended)
    lines += [words.zh for words in facts.escalated]
    lines += [f"已拦截，{reason.zh}" for reason in facts.blocked]
    if facts.spot_checks:
        lines += ["以下规则你还在用吗？可在面板或用 `smlearn confirm` 回答：", *facts.named(facts.spot_checks)]
    lines += [f"{code} 可以成为规则：{text}（说“采纳 {code}”）" for code, text in facts.suggested]
    if facts.proposals:
        lines.append(f'待人工裁决 {facts.proposals} 条，说"看提案"展开')
    if facts.top_lack:
        lines.append(
            f'观察池 {facts.watched} 簇（top1：{facts.top_fingerprint} 差 {facts.top_lack.zh}），说"看观察池"展开'
        )
    if facts.dropped:
        lines.append(f"超出配额未记录 {facts.dropped} 条，以上次数为下限")
    return [*lines, '撤销任一条："撤销 L-xxx" · 审计："看看学了什么"']
