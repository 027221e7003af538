import pytest


@pytest.mark.parametrize(
    ("work", "step"),
    [
        ("importing", 'INSERT INTO "learning_badline"'),
        ("learning", 'INSERT INTO "learning_proposal"'),
        ("learning", "after os.rename .learning/learned-rules.md"),
        ("learning", "before os.rename .learning/proposals/"),
        ("rendering", "before os.rename .learning/agents/briefing.json"),
        ("archiving", "after os.rename .learning/archive/"),
        ("archiving", 'UPDATE "learning_badline"'),
        ("revoking", 'INSERT INTO "learning_veto"'),
        ("revoking", "after open .learning/overlays/"),
        ("revoking", "before os.rename AGENTS.md"),
    ],
)
def test_work_killed_at_a_step_is_healed_by_the_next_command(trial_of, work, step):
    trial = trial_of(work)
    trial.kill_at(min(number for number, name in trial.steps.items() if name.startswith(step)))
