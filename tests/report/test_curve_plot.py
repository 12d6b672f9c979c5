import pytest

from ludometer.report.plots import curve as curve_plot


@pytest.mark.plots
def test_panels_span_the_same_steps_though_early_scores_are_undefined(tmp_path, monkeypatch):
    points = []
    for step, rate, skill in ((0, 0.0, None), (900, 0.2, 0.5), (1000, 0.4, 0.75)):
        lines = {"agent": rate, "agent_sampled": rate, "random": 0.1, "random_sampled": 0.1}
        lines["skill"] = skill
        ends = {name + end: value for name, value in lines.items() for end in ("", "_low", "_high")}
        points.append({"role": "player", "stage": "response", "step": step, **ends})
    spans = []
    monkeypatch.setattr(
        curve_plot, "save_png", lambda chart, _: spans.extend(a.get_xlim() for a in chart.axes)
    )
    curve_plot.plot_curves(tmp_path / "curve.png", points, "title", None, [])
    assert spans == [(-50, 1050)] * 2
