"""The product's settings, with a data folder that is never the developer's own."""

import atexit
import os
import shutil
import sys
import tempfile

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process that a test starts compiles Django again
sys.dont_write_bytecode = False
os.environ["SMLEARN_HOME"] = tempfile.mkdtemp(prefix="smlearn-tests-")
atexit.register(shutil.rmtree, os.environ["SMLEARN_HOME"], ignore_errors=True)

from smlearn_site.settings import *  # noqa: F403
from smlearn_site.settings import DATABASES

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, since threads and the live server cannot share a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF; PRAGMA temp_store=MEMORY"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each new test client lists all the static files
