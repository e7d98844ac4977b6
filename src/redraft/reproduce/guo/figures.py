"""The tables and figures, from what `results.json` holds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from tabulate import tabulate

from redraft.reproduce.synonyms_figures import save

_REWARD_POINTS = 20


def summary(score: Mapping[str, Any]) -> str:
    text = f"{score['draft']:.3f} → {score['edited']:.3f}"
    if "gain_interval" in score:
        text += " ({:+.3f} to {:+.3f})".format(*score["gain_interval"])
    return text


def tables(results: Mapping[str, Any]) -> str:
    first = [["as published", *(summary(results["paper"][split]) for split in ("seen", "unseen")), "", ""]]
    for name, row in results["table"].items():
        unseen = row["unseen"]
        strict = f"{unseen['strict_draft']:.3f} → {unseen['strict_edited']:.3f}"
        first.append(
            [
                name,
                summary(row["seen"]) if "seen" in row else "",
                summary(unseen),
                strict,
                f"{unseen['steps']:.1f}",
            ]
        )
    second = [[name, *map(summary, columns.values())] for name, columns in results["comparisons"].items()]
    return "\n\n".join(
        [
            "Table 1. Smoothed BLEU, draft → edited, with a 95% interval for the gain.",
            tabulate(first, ["System", "Seen", "Unseen", "Unseen, `<unk>` wrong", "Edits"], "github"),
            "The paper's recipe with top 5 and one thing changed, on unseen sentences.",
            tabulate(second, ["Change", "Q sees the source's vector", "Q reads the source"], "github"),
        ]
    )


def draw(results: Mapping[str, Any], output: Path) -> None:
    save(_training(results["curves"]), output / "figure-2.png")
    save(_exploration(results["test_exploration"]), output / "figure-3.png")


def _training(curves: Mapping[str, list[dict[str, float]]]) -> Figure:
    figure = Figure(figsize=(12, 3.2), layout="constrained")
    paper, best, learning = figure.subplots(1, 3)
    for panel, name, title in (paper, "paper", "the paper's recipe"), (best, "best", "our recipe"):
        epochs, costs, bleus = ([point[key] for point in curves[name]] for key in ("epochs", "cost", "bleu"))
        panel.plot(epochs, costs, "C0.-")
        panel.set(title=f"Encoder-decoder, {title}", xlabel="epochs' worth of tokens")
        panel.set_ylabel("cost for each token", color="C0")
        twin = panel.twinx()
        twin.plot(epochs, bleus, "C1.-")
        twin.set_ylabel("validation BLEU", color="C1")
    rewards = np.array([[point["steps"], point["reward"]] for point in curves["reward"]])
    means = np.array([part.mean(0) for part in np.array_split(rewards, min(_REWARD_POINTS, len(rewards)))])
    learning.plot(*means.T, ".-")
    learning.axhline(0, color="grey", linewidth=0.5)
    learning.set(
        title="Q-network, the paper's recipe, top 5", xlabel="steps", ylabel="reward for each sentence"
    )
    return figure


def _exploration(scores: Mapping[float, Mapping[str, Any]]) -> Figure:
    figure = Figure(figsize=(4.6, 3), layout="constrained")
    panel = figure.subplots()
    panel.plot(list(scores), [score["edited"] for score in scores.values()], ".-", label="edited")
    panel.axhline(scores[0.0]["draft"], color="grey", linestyle="--", label="draft")
    panel.set(title="Exploring at test time", xlabel="ε", ylabel="smoothed BLEU, unseen")
    panel.legend()
    return figure
