"""The product's settings, with a data folder that is never the developer's own."""

import atexit
import os
import shutil
import tempfile

os.environ["SMLEARN_HOME"] = tempfile.mkdtemp(prefix="smlearn-tests-")
atexit.register(shutil.rmtree, os.environ["SMLEARN_HOME"], ignore_errors=True)

from smlearn_site.settings import *  # noqa: F403
from smlearn_site.settings import DATABASES, HOME

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, since threads and the live server cannot share a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
