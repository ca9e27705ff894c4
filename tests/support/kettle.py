"""A project with its own extensions and package, which has one of each thing that a change can affect."""

from tests.support.project_engine import with_files

PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg"><title>%s</title></svg>'
BASE = with_files(
    {
        "docs/conf.py": """\
            import os, sys
            sys.path[:0] = [os.path.abspath("_ext"), os.path.abspath("../src")]
            project = "Kettle"
            extensions = [f"sphinx.ext.{x}" for x in "autodoc autosummary napoleon todo viewcode".split()]
            extensions.append("local")
            todo_include_todos = numfig = True
            rst_prolog = ".. |product| replace:: Kettle"
            exclude_patterns = ["parts"]
            copyright = open("../README.md").read()
            """,
        "docs/_ext/local.py": """\
            import pathlib, subprocess
            from docutils import nodes
            from sphinx.domains import Domain
            from sphinx.environment.collectors.toctree import TocTreeCollector
            from sphinx.roles import XRefRole
            from sphinx.util.docutils import SphinxDirective

            HERE = pathlib.Path(__file__).resolve().parent.parent

            class Prices(SphinxDirective):
                def run(self):  # it tells Sphinx nothing of what it reads
                    files = sorted((HERE / "prices").glob("*.dat"))
                    return [nodes.paragraph(text=each.read_text()) for each in files]

            class Drawing(SphinxDirective):
                def run(self):
                    drawn = pathlib.Path(self.env.doctreedir).parent / "drawn" / "copy.svg"
                    drawn.parent.mkdir(exist_ok=True)
                    subprocess.run(["cp", HERE / "spout.svg", drawn], check=True)
                    return [nodes.image(uri="/../../build/drawn/copy.svg")]

            class News(SphinxDirective):
                def run(self):
                    said = subprocess.check_output("cat news/* ../tools/*", shell=True, cwd=HERE)
                    return [nodes.paragraph(text=said.decode())]

            class Crash(SphinxDirective):
                def run(self):
                    raise ValueError("boiled dry")

            class Brand(SphinxDirective):
                has_content = True

                def run(self):
                    self.env.domaindata["shop"]["brand"] = self.content[0]
                    return []

            class Shop(Domain):  # it lists none of its names
                name, directives, roles = "shop", {"brand": Brand}, {"brand": XRefRole()}

                def resolve_xref(self, *arguments):
                    return nodes.inline(text=self.data["brand"])

            RESOLVED = []

            def count(app, doctree, docname):
                RESOLVED.append(docname)
                if docname == "twin_a":
                    doctree += nodes.paragraph(text=f"Resolved {RESOLVED.count(docname)} times")
                    doctree += nodes.paragraph(text=f"Numbered {app.env.chapters_counted} times")

            class Chapters(TocTreeCollector):  # it counts on from its last run
                def __init__(self):
                    self.counted = 0

                def enable(self, app):
                    app.connect("env-get-updated", self.count_on)

                def count_on(self, app, env):
                    self.counted += 1
                    env.chapters_counted = self.counted
                    return []

            def setup(app):
                app.add_env_collector(Chapters)
                app.connect("doctree-resolved", count)
                for directive in (Prices, Drawing, News, Crash):
                    app.add_directive(directive.__name__.lower(), directive)
                app.add_domain(Shop)
                app.add_object_type("setting", "setting")
            """,
        "docs/index.rst": """\
            Home
            ====

            .. toctree::
               :numbered:

               filling
               boiling

            .. toctree::
               :glob:

               more/*
            """,
        "docs/filling.rst": """\
            .. _filling:

            Filling
            =======

            Pour water into |product|.

            .. include:: parts/caution.rst

            .. figure:: spout.svg

               The spout

            .. glossary::

               limescale
                  What hard water leaves.
            """,
        "docs/boiling.rst": """\
            Boiling
            =======

            .. literalinclude:: ../examples/boil.py

            .. shop:brand:: Whistler

            .. _lid:

            .. figure:: lid.svg

               The lid
            """,
        "docs/more/links.rst": "Links\n=====\n\nSee :ref:`filling`.\n",
        "docs/more/terms.rst": "Terms\n=====\n\nMind the :term:`limescale`, says :shop:brand:`x`.\n",
        "docs/more/figures.rst": "Figures\n=======\n\nSee :numref:`lid`.\n",
        "docs/more/prices.rst": "Prices\n======\n\n.. prices::\n\n.. setting:: volume\n",
        "docs/more/tasks.rst": "Tasks\n=====\n\n.. todolist::\n",
        "docs/more/api.rst": """\
            API
            ===

            .. autofunction:: kettle.boil

            .. autoclass:: kettle.Kettle
               :members:
               :inherited-members:
               :member-order: bysource
            """,
        "docs/more/summary.rst": """\
            Summary
            =======

            .. autosummary::
               :toctree: ../made

               kettle.cups.fill
            """,
        "docs/twin_a.rst": ":orphan:\n\n.. _twin:\n\nElder\n=====\n\nBorn first.\n",
        "docs/twin_b.rst": ":orphan:\n\n.. _twin:\n\nYounger\n=======\n\nSee :ref:`twin`.\n",
        "docs/news.rst": ":orphan:\n\n.. news::\n",
        "docs/news/1.txt": "Lid mended. ",
        "tools/old.py": "approved()\n",
        "README.md": "Kettles",
        "docs/parts/caution.rst": "Never overfill.\n",
        "docs/prices/a.dat": "Ten coins",
        "docs/spout.svg": PICTURE % b"spout",
        "docs/lid.svg": PICTURE % b"lid",
        "examples/boil.py": "boil(100)\n",
        "src/kettle/__init__.py": '''\
            from kettle.parts import Vessel


            def boil(degrees):
                """Heat the water.

                Args:
                    degrees (int): How hot.

                Note:
                    It whistles.
                """


            class Kettle(Vessel):
                """A kettle."""

                #: In litres.
                size = 2

                def empty(self):
                    pass

                @property
                def is_hot(self):
                    """Whether it would scald."""
            ''',
        "src/kettle/parts.py": '''\
            class Vessel:
                def empty(self):
                    """Pour it away."""

                def __init__(self):
                    #: What it is made of.
                    self.metal = "tin"
                    #: Once autodoc has seen this annotation, it lists the attribute first.
                    self.weight: int = 1
            ''',
        "src/kettle/cups.py": 'def fill():\n    """Fill a cup."""\n\n\ndef stir():\n    """Stir a cup."""\n',
    }
)
