import pytest
from django.test import Client

from builder.engines.builtin import outcomes, renderer
from builder.pipeline import Pipeline
from builder.sandbox import fork_server
from webapp.previews.loaded_projects import load_project


@pytest.fixture
def interactive_worker(world, monkeypatch):
    """Only it keeps children."""
    monkeypatch.setattr(fork_server, "_IDLE_SECONDS", 600)
    monkeypatch.setattr(fork_server, "REUSE_SECONDS", 600)
    with Pipeline((loaded := load_project(world.project.pk)).profile) as pipeline:
        pipeline.keep_spares(1)
        monkeypatch.setattr(loaded, "pipeline", pipeline)
        yield


def test_only_one_senders_pastes_share_a_child(interactive_worker, monkeypatch):
    build, children = outcomes.outcome_of, []

    def noting_the_child(child, *more):
        children.append(child)
        return build(child, *more)

    def child_of(sender):
        text = f"Text {len(children)}."
        answer = sender.post("/api/v1/render", {"source": text}, content_type="application/json").json()
        assert text in answer["html"]
        return children[-1]

    monkeypatch.setattr(renderer, "outcome_of", noting_the_child)
    typist, neighbour, script = Client(), Client(), Client()
    first, second, third = (child_of(typist) for _ in range(3))
    others = [child_of(neighbour), child_of(neighbour)]
    for _ in range(2):
        script.cookies["galley_paste"] = "guessable"
        others.append(child_of(script))

    assert second is third is child_of(typist)
    assert len({first, second, *others}) == 6
