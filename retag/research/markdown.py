"""Formats measures as Markdown tables, which also read well in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

HEADINGS = {"f_top5": "F, five best", "map": "mAP", "miap": "MiAP", "ndcg100": "NDCG@100"}
PROTOCOLS = {
    "paper": "The paper's protocol: parameters picked on the test truth itself, which flatters.",
    "clean": "The clean protocol: parameters picked on {tuning:,} photos, measured on the rest.",
}
PUBLISHED = {
    "owner": ("0.20", "0.45"),
    "srt+dvw": ("0.27", "0.47"),
    "srt+nttsvsv": ("0.31", "0.50"),
    "ncrt": ("0.37", "0.54"),
    "cbar": ("0.31", "0.49"),
    "trvsc": ("0.37", "0.55"),
    "tcrt+dvw": ("0.44", "0.57"),
    "tcrt+nttsvsv": ("0.47", "0.61"),
}
"""The F-scores of Liu et al. 2011, Table II, on MIRFlickr and on NUS-WIDE."""


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """Return the rows as a table, with the first as its heading."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def comparison_text(result: Mapping[str, Any], published: bool = False) -> str:
    """Return a table for each protocol. With `published`, the paper's own figures are added."""
    parts = [
        f"{result['photos']:,} photos and {result['tags']:,} tags, {len(result['judged']):,} of "
        "them with ground truth. ± is a 95% bootstrap interval over photos.\n"
        "Each figure is at the parameters that were best for its own measure."
    ]
    for protocol, caption in PROTOCOLS.items():
        beside = published and protocol == "paper"
        rows = [["Method", *HEADINGS.values(), "Picked for F"]]
        rows[0] += ["Published F, MIRFlickr", "NUS-WIDE"] * beside
        for name, row in result[protocol].items():
            figures = [f"{row[key]['value']:.3f} ± {row[key]['margin']:.3f}" for key in HEADINGS]
            picked = ", ".join(f"{key} {x:g}" for key, x in row["f_top5"]["parameters"].items())
            rows.append([name, *figures, picked, *PUBLISHED.get(name, ("", "")) * beside])
        parts += [caption.format(**result), markdown_table(rows)]
    if claims := result.get("claims"):
        rows = [["Difference", *HEADINGS.values()]]
        for name, claim in claims.items():
            gaps = [f"{claim[key]['value']:+.3f} ± {claim[key]['margin']:.3f}" for key in HEADINGS]
            rows.append([name, *gaps])
        parts += ["Under the clean protocol, with paired intervals:", markdown_table(rows)]
    return "\n\n".join(parts)


def evaluation_text(result: Mapping[str, Any]) -> str:
    """Return a table of each tag's measures beside the owners', and one of every matrix's means."""
    names = {"precision": "Precision", "recall": "Recall", "f": "F", "map": "AP"}
    names["ndcg100"] = HEADINGS["ndcg100"]
    tags = [["Tag", *names.values(), "Owners' F", "Owners' AP"]]
    for tag, figures in result["per_tag"].items():
        owner = result["owner"]["per_tag"][tag]
        values = [*(figures[name] for name in names), owner["f"], owner["map"]]
        tags.append([tag, *(f"{value:.3f}" for value in values)])
    names |= {"map": "mAP", "miap": "MiAP"}
    means = [["Mean", *names.values()]]
    others = [(f"{name}, five best", figures) for name, figures in result["others"].items()]
    for name, figures in [("owners' tags", result["owner"]), ("this run", result), *others]:
        means.append([name, *(f"{figures[key]:.3f}" for key in names)])
    changes = (
        f"{result[count]:,} {count}" + f" ({result[right]:.0%} rightly)" * bool(result[count])
        for count, right in (("added", "add_precision"), ("removed", "remove_precision"))
    )
    last = f"Of these tags: {', '.join(changes)}. F of the five best: {result['f_top5']:.3f}."
    return "\n\n".join([markdown_table(tags), markdown_table(means), last])
