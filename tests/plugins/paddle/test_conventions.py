import pytest

from builder.plugins.paddle.copy_from import copied_example
from builder.profiles import load_profile
from builder.site.api_source import open_api_source
from builder.site.pairing import generated_text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("paddle.addmm", "paddle.addmm(input, x, y, beta=1.0, alpha=1.0, name=None)"),
        ("paddle.mod", "paddle.mod(x, y, name=None)"),
        ("paddle.sin_", "paddle.sin_(x, name=None)"),
        ("paddle.add_", "paddle.add_(x, y, name=None)"),
        ("paddle.Tensor.abs", "paddle.Tensor.abs(name=None)"),
        ("paddle.CPUPlace", ".. py:class:: paddle.CPUPlace"),
        ("paddle.audio.load", "paddle.audio.load(filepath, frame_offset=0"),
        ("paddle.amp.GradScaler", "   .. py:method:: scale(var)"),
        ("paddle.incubate.segment_sum", ".. warning::"),
    ],
)
def test_each_way_that_paddle_defines_an_api_gives_a_page(paddle, site_with, name, expected):
    page = generated_text(site_with(paddle), name)
    assert expected in page.rst
    assert page.origin == "paddlepaddle 3.0.0"


@pytest.mark.parametrize("member", ["Tensor.shape", "Tensor.to", "Tensor.data", "static.Variable.astype"])
def test_members_attached_at_run_time_have_examples(paddle, site_with, member):
    assert f".{member.rpartition('.')[2]}" in copied_example(site_with(paddle), f"paddle.{member}", "").code


def test_the_shape_of_a_tensor_is_the_property_and_not_the_function(paddle):
    assert paddle.find("paddle.Tensor.shape").kind == "property"


def test_an_optimizer_shows_inherited_members_and_a_layer_does_not(paddle):
    adam = [each.name.rpartition(".")[2] for each in paddle.members("paddle.optimizer.Adam")]
    assert "get_lr" in adam and "backward" not in adam
    assert "paddle.nn.Linear.train" not in [each.name for each in paddle.members("paddle.nn.Linear")]


def test_one_name_reads_a_few_modules(paddle_wheel, tmp_path):
    assert open_api_source(str(paddle_wheel), load_profile("paddle"), tmp_path).find("paddle.nn.Linear")
    assert len(list(tmp_path.rglob("*.json"))) <= 6


def test_a_newer_release_documents_native_functions_in_a_file_of_calls(source_of, site_with):
    source = source_of(
        {
            "paddle/__init__.py": "from paddle._C_ops import twirl\nspin = twirl",
            "paddle/_C_ops.py": "",
            "paddle/_paddle_docs.py": '''
                add_doc_and_signature(
                    "twirl",
                    f"""
                    Twirl it.

                    Examples:
                        .. code-block:: pycon

                            >>> paddle.twirl(x)
                    """,
                    """
                def twirl(x: Tensor, *, out: Tensor | None = None) -> Tensor
                """,
                )
            ''',
        }
    )
    site = site_with(source)
    assert "paddle.spin(x, *, out=None)" in generated_text(site, "paddle.spin").rst
    assert copied_example(site, "paddle.Tensor.twirl", "").code == ">>> paddle.twirl(x)"
