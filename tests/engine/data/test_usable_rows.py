import numpy as np

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_text
from svr_lab.engine.data.roles import Roles

TABLE = read_text("lead,zinc,y\n<0.5,3,1\n0.8,>20,2\n1.1,5,3\n1.4,,4\n2.0,7,5\n")


def test_one_of_several_inputs_is_taken_at_its_limit():
    samples = Dataset(TABLE, Roles("y", ("lead", "zinc"))).samples()
    np.testing.assert_array_equal(samples.x, [[0.5, 3], [0.8, 20], [1.1, 5], [1.4, np.nan], [2, 7]])
    assert samples.notes == ("In 2 rows, a limit in “lead” and “zinc” stands for the input's value.",)


def test_a_limit_in_the_only_input_or_in_the_weights_costs_its_row():
    assert Dataset(TABLE, Roles("y", ("lead",))).samples().rows.tolist() == [2, 3, 4, 5]
    assert Dataset(TABLE, Roles("y", ("lead",), weights="zinc")).samples().rows.tolist() == [3, 5]
