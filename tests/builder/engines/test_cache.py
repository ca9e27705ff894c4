from builder.engines.builtin.protocol import JOB, Work
from builder.engines.builtin.renderer import Batch
from builder.pipeline.checking import Checker
from tests.support.sites import site_with

PAGE = "docs/cached_cn.rst"


def test_when_only_the_rules_change_a_page_is_linted_again_but_not_rendered(renderer, monkeypatch):
    site, jobs, build = site_with({PAGE: "页\n==\n\n.. figment::\n\n:ref:`gone`\n"}), [], Batch._build
    before = Checker(renderer).check(site, PAGE)

    def noting(batch, site, job, answer):
        jobs.append(JOB.validate_json(job).work)
        return build(batch, site, job, answer)

    monkeypatch.setattr(Batch, "_build", noting)
    monkeypatch.setattr(renderer, "version", "with other rules")
    assert [Checker(renderer).check(site, PAGE) for _ in range(2)] == [before, before]
    assert jobs == [Work.LINT] and before.warnings and len(before.findings) == 2
