import numpy as np
import pytest
from scipy import stats

from reliability.distributions import chi_square_tail, f_quantile, f_tail, t_quantile, t_tail

DFS = [1, 2, 2.5, 9, 89, 499, 100_000]


@pytest.mark.parametrize("df", DFS)
def test_t(df):
    for p in (0.001, 0.025, 0.5, 0.6, 0.975, 0.9999):
        assert t_quantile(p, df) == pytest.approx(stats.t.ppf(p, df), rel=1e-8, abs=1e-12)
    for t in (0, 0.1, -2, 30):
        assert t_tail(t, df) == pytest.approx(2 * stats.t.sf(abs(t), df), rel=1e-8, abs=0)


@pytest.mark.parametrize("df1", DFS)
def test_f(df1):
    for df2 in DFS:
        for p in (0.025, 0.5, 0.975):
            quantile = stats.f.ppf(p, df1, df2)
            assert f_quantile(p, df1, df2) == pytest.approx(quantile, rel=1e-7)
            assert f_tail(quantile, df1, df2) == pytest.approx(1 - p, rel=1e-7)


def test_chi_square_tail():
    df = np.array([0.05, 1, 2, 7.3, 59, 472, 5000])[:, None]
    x = np.hstack([df * [0, 1e-6, 0.5, 1, 1.1, 2, 10, np.inf], df + 7.99, df + 8.01, df + 300])
    assert chi_square_tail(x, df) == pytest.approx(stats.chi2.sf(x, df), rel=1e-8, abs=1e-300)
    assert chi_square_tail([], []).shape == (0,)
    assert chi_square_tail(3.841458821, 1) == pytest.approx(0.05)
