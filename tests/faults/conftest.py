import sys

import pytest

from tests.faults.sites import Site, forking
from tests.faults.trials import WORKS, Trial

# The harness forks, reads /proc and drops capabilities.
collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@pytest.fixture(scope="package")
def started(tmp_path_factory, migrated_database):
    scratch = tmp_path_factory.mktemp("faults")
    with forking(scratch) as ask:
        site = Site(scratch / "site", ask)
        site.start(migrated_database)
        site.save(scratch / "started")
        yield site, scratch


@pytest.fixture
def site(started):
    site, scratch = started
    site.restore(scratch / "started")
    return site


@pytest.fixture(scope="package")
def trial_of(started):
    site, scratch = started
    trials = dict.fromkeys(WORKS)

    def trial(work):
        if not trials[work]:
            site.restore(scratch / "started")
            trials[work] = Trial(site, work, scratch / work)
        return trials[work]

    return trial
