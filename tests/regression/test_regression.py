import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import optimize, sparse
from scipy.interpolate import RegularGridInterpolator
from scipy.sparse.linalg import spsolve

from lattreg_cli.regression import Lattice, fit_lattice, kernels
from lattreg_cli.regression.descent import descend
from lattreg_cli.regression.local import partition
from lattreg_cli.regression.penalties import laplacian, thin_plate
from lattreg_cli.regression.posterior import Posterior, Term
from lattreg_cli.regression.solver import solve

shapes = st.lists(st.integers(2, 6), min_size=1, max_size=4)


def uneven(shape):
    random = np.random.default_rng(sum(shape))
    return Lattice(tuple(np.cumsum(0.1 + random.random(count)) for count in shape))


@given(shapes)
def test_interpolation_agrees_with_scipys(shape):
    lattice, random = uneven(shape), np.random.default_rng(0)
    values, nodes = random.random(lattice.size), lattice.nodes()
    points = random.uniform(nodes[0] - 0.2, nodes[-1] + 0.2, (30, len(shape)))
    expected = RegularGridInterpolator(lattice.axes, values.reshape(shape))(points.clip(nodes[0], nodes[-1]))
    assert lattice.interpolate(values, points) == pytest.approx(expected)


@given(shapes)
def test_laplacian_is_the_mean_squared_difference_of_neighbours(shape):
    values = np.random.default_rng(0).random(shape)
    differences = np.concatenate([np.diff(values, axis=axis).ravel() for axis in range(len(shape))])
    assert values.ravel() @ laplacian(uneven(shape)) @ values.ravel() == pytest.approx(np.mean(differences**2))


def test_thin_plate_leaves_a_plane_alone_but_not_a_twist():
    lattice = Lattice.unit(2, 7)
    x, y = lattice.nodes().T
    assert thin_plate(lattice) @ (1 + 2 * x - y) == pytest.approx(0, abs=1e-12)
    assert (x * y) @ thin_plate(lattice) @ (x * y) == pytest.approx(2 / 36 / 49)


def test_thin_plate_extrapolates_a_linear_function():
    x = np.random.default_rng(0).uniform(0.3, 0.7, (40, 3))
    slopes, lattice = np.array([[1.0, 0], [2, 1], [0, -3]]), Lattice.unit(3, 12)
    fit = fit_lattice(lattice, x, x @ slopes, penalty="thin-plate")
    assert fit.values == pytest.approx(lattice.nodes() @ slopes, abs=1e-3)


@pytest.mark.parametrize("penalty", [laplacian, thin_plate])
@pytest.mark.parametrize("shape", [(2000,), (50, 33), (12, 13, 14), (2, 30, 30)])
def test_multigrid_agrees_with_a_direct_solve(penalty, shape):
    lattice, random = Lattice(tuple(np.linspace(0, 1, count) for count in shape)), np.random.default_rng(0)
    weights = lattice.weights(random.random((300, len(shape))))
    matrix = sparse.csr_array(weights.T @ weights / 300 + penalty(lattice))
    right = weights.T @ np.column_stack([random.random(300), np.zeros(300)]) / 300
    assert solve(matrix, right, shape, tolerance=1e-9) == pytest.approx(spsolve(matrix.tocsc(), right), abs=1e-5)


def test_descent_finds_the_bottom_of_rosenbrocks_valley():
    def cost(x):
        return optimize.rosen(x), optimize.rosen_der(x)

    assert descend(cost, np.array([0.0, 0.0]), lambda gradient: gradient / 200, 100) == pytest.approx([1, 1], abs=1e-4)


@given(st.integers(1, 400), st.integers(5, 100))
def test_boxes_share_out_the_points_and_cover_space(count, most):
    random = np.random.default_rng(count)
    points, probes = random.integers(0, 5, (count, 3)) / 4, random.uniform(-1, 2, (50, 3))
    boxes = partition(points, most)
    assert sorted(np.concatenate([box.members for box in boxes])) == list(range(count))
    assert all(len(box.members) <= most and not box.distance(points[box.members]).any() for box in boxes)
    assert not np.min([box.distance(probes) for box in boxes], axis=0).any()


@pytest.mark.parametrize(
    "kernel", [kernels.MATERN_3_2, kernels.MATERN_5_2, kernels.MATERN_7_2, kernels.SQUARED_EXPONENTIAL]
)
def test_a_kernels_slope_is_its_derivative(kernel):
    squares = np.linspace(0.1, 9, 20)
    numeric = (kernel.value(squares + 1e-6) - kernel.value(squares - 1e-6)) / 2e-6
    assert kernel.value(np.zeros(1)) == 1 and kernel.slope(squares.copy()) == pytest.approx(numeric, abs=1e-7)


def test_leave_one_out_equals_fitting_without_the_point():
    random = np.random.default_rng(0)
    term, noise, y = Term(kernels.MATERN_3_2, random.random((20, 2)), 2.0), random.random(20), random.random((20, 3))
    without = Posterior([term[1:]], noise[1:], y[1:]).predict([term[:1]])
    assert Posterior([term], noise, y).leave_one_out()[0][:1] == pytest.approx(without)
