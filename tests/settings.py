"""Settings for tests that run Django in the test process. They touch no real data and no network."""

import atexit
import os
import shutil
import tempfile

_data = tempfile.mkdtemp(prefix="galley-test-")
atexit.register(shutil.rmtree, _data, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith("GALLEY_") and "_TEST_" not in name]:
    del os.environ[_name]
for _name in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(_name, None)
os.environ.update(
    GALLEY_DATA_DIR=_data,
    GALLEY_REPO=f"{_data}/no-docs.git",
    GALLEY_CODE_REPO=f"{_data}/no-code.git",
    GALLEY_API_SOURCE="none",
    GALLEY_BACKGROUND_NICENESS="0",
)

from webapp.settings import *  # noqa: E402, F403

# Or every test client would list all the static files as it starts.
WHITENOISE_AUTOREFRESH = True
