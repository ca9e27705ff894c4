"""Run as a file by the project's interpreter, so that nothing else of Galley's is on its path."""

import importlib.util
import json
import os
import socket
import sys


def _load_package(folder: str) -> None:
    spec = importlib.util.spec_from_file_location("galley_agent", os.path.join(folder, "__init__.py"))
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])


def main() -> None:
    folder = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [each for each in sys.path if os.path.realpath(each) != folder]
    _load_package(folder)
    from galley_agent import confine, wire  # noqa: F401 (it reads its policy before conf.py runs)
    from galley_agent.overlay import Overlay
    from galley_agent.packages import CheckoutFinder

    # conf.py and the programs that it runs must not read the worker's requests.
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    setup = json.loads(wire.receive(control))
    overlay = Overlay(setup["folder"])
    overlay.install()
    sys.meta_path.insert(0, CheckoutFinder(os.path.join(setup["folder"], "checkout")))
    # Only now may Sphinx be imported: the project may be Sphinx itself.
    if importlib.util.find_spec("sphinx") is None:
        wire.send(control, {"lacks_sphinx": True})
        return
    import sphinx

    if sphinx.version_info[0] < wire.OLDEST_SPHINX:  # whose other modules may not even import
        wire.send(control, {"old_sphinx": sphinx.__version__})
        return
    from galley_agent import parent

    parent.run(control, setup, overlay)


if __name__ == "__main__":
    main()
