import html
import re

import pytest
from markdown_it import MarkdownIt

from cdm_cli.runs.benchmark.markup import Bold, Table, as_latex, as_markdown, latex_text

NAMES = ["a|b", "<b>x</b> &amp;", "*a* _b_ `c` ~~d~~", "[x](y) ![x](y)", "a\\|b\\", "# 1", "- 1", "item_mean"]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_renders_as_itself_in_markdown(name):
    page = as_markdown([name], [Table(name, "note", [name, "x"], [[name, Bold(name)]])], [])
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(page)
    texts = re.findall(r"<(p|h2|th|td|strong)>([^<]*)</\1>", rendered)
    assert [tag for tag, text in texts if html.unescape(text) == name] == ["p", "h2", "th", "td", "strong"]


def test_latex_gets_no_command_from_a_name():
    assert latex_text("\\input{x} 5% a_b & $#\n[1]") == (
        r"\textbackslash{}input\{x\} 5\% a\_b \& \$\# {[}1{]}"
    )
    assert r"a\&b & \textbf{1 $\pm$ 2} \\" in as_latex(
        [Table("t", "n", ["m", "x"], [["a&b", Bold("1 ± 2")]])]
    )
