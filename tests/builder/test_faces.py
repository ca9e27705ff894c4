import subprocess
import sys
from pathlib import Path

import pytest

import builder

ROOT = Path(builder.__file__).parent


@pytest.mark.slow
def test_no_face_loads_the_sphinx_application_into_workers_and_commands():
    faces = [".".join(file.parent.relative_to(ROOT.parent).parts) for file in ROOT.glob("*/__init__.py")]
    program = f"import sys, {', '.join(faces)}, builder.engines.project; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", program], cwd=ROOT.parent, capture_output=True, check=True)
    loaded = run.stdout.decode().split()
    assert "builder.pipeline.checking" in loaded and "sphinx.application" not in loaded
