import pytest

from svr_lab.engine.data.reading import read_table, read_text
from svr_lab.engine.data.roles import Roles, describe_roles, guess_roles, role_names, with_role
from svr_lab.engine.errors import Refusal

WIDE = read_text("id,a,site,b,c,fixed,rare,remark\n1,5,n,2,7,1,,ok\n2,3,s,4,9,1,,no\n3,4,n,8,6,1,2,ok\n")


@pytest.mark.parametrize(
    ("text", "target", "inputs"),
    [
        ("x,z,y\n1,5,2\n2,3,4\n3,4,8\n", "y", ("x", "z")),
        ("y,x\n1,5\n2,3\n4,4\n", "y", ("x",)),
        ("Y,X1,X2\n1,5,2\n2,3,4\n4,4,8\n", "Y", ("X1", "X2")),
        ("x,y,z\n1,5,2\n2,3,4\n4,4,8\n", "z", ("x", "y")),
        (",x,y\n0,5,2\n1,3,4\n2,4,8\n", "y", ("x",)),
        ("x,y,SampleID\n5,2,1\n3,4,2\n4,8,5\n", "y", ("x",)),
        ("grid,x,y\n1,5,2\n2,3,4\n3,4,8\n", "y", ("grid", "x")),
        ("id,x,y\n7,5,2\n2,3,4\n7,4,8\n", "y", ("id", "x")),
        ("id,y\n1,2\n2,4\n3,9\n", "y", ("id",)),
        ("1,2\n2,4\n3,9\n", "Column 2", ("Column 1",)),
        ("1,5\n2,5\n3,5\n", "Column 2", ("Column 1",)),
        ("x,y\n1,5\n2,5\n3,5\n", "y", ("x",)),
        ("x,y,gain\n1,2,5\n2,4,5\n3,9,5\n", "y", ("x",)),
        ("y,day\n1,2021-03-04\n4,2021-03-05\n", "y", ("day",)),
    ],
)
def test_the_guess(text, target, inputs):
    assert guess_roles(read_text(text)) == Roles(target, inputs)


def test_passed_over_columns_are_named_with_the_reason():
    assert describe_roles(WIDE, guess_roles(WIDE)) == (
        "Target: c. Inputs: a, site, b, remark. Passed over: id (row labels), fixed (constant), rare (mostly empty)."
    )


def test_given_roles_are_kept_and_the_rest_completed():
    assert guess_roles(WIDE, weights="c", group="site") == Roles("b", ("a", "remark"), weights="c", group="site")
    assert guess_roles(WIDE, inputs=["c", "id"]) == Roles("b", ("c", "id"))
    assert guess_roles(WIDE, target="a").inputs == ("site", "b", "c", "remark")


def test_unknown_names_and_tables_of_text_are_refused():
    with pytest.raises(Refusal, match="no column named “z”"):
        guess_roles(WIDE, target="z")
    with pytest.raises(Refusal, match="no numeric column"):
        guess_roles(read_text("a,b\nred,big\nblue,small\n"))


def test_changing_roles():
    roles = Roles("c", ("a",))
    assert with_role(WIDE, roles, ["b", "c", "id"], "inputs") == Roles("c", ("id", "a", "b"))
    assert with_role(WIDE, roles, ["a"], "target") == Roles("a", ("c",))
    assert with_role(WIDE, roles, ["c"], "weights") == Roles("", ("a",), weights="c")
    timed = with_role(WIDE, roles, ["a"], "time")
    assert role_names(timed) == {"a": "Input, time", "c": "Target"}
    assert with_role(WIDE, timed, ["a"], None) == Roles("c", ())
    with pytest.raises(Refusal, match="Only one column"):
        with_role(WIDE, roles, ["a", "b"], "target")


def test_a_plate_is_fitted_from_its_standards_alone(tmp_path):
    lines = [
        f"Std {level},{'Standard' if level else 'Blank'},{level},{0.1 + level / 9 + extra}"
        for level in (0, 1, 2, 4, 8)
        for extra in (0, 0.01, 0.03)
    ]
    lines += [f"Patient {name},Unknown,,{0.3 + extra}" for name in "AB" for extra in (0, 0.02)]
    (tmp_path / "plate.csv").write_text("\n".join(["Sample,Type,conc,OD", *lines]))
    assert guess_roles(read_table(tmp_path / "plate.csv")) == Roles("OD", ("conc",))


def test_a_rare_level_keeps_its_column_although_its_rows_have_an_empty_input():
    rows = [f"front,{index % 4},{index**2},{index / 2}" for index in range(8)]
    table = read_text("\n".join(["engine,doors,size,price", *rows, "rear,,5,30"]))
    assert guess_roles(table).inputs == ("engine", "doors", "size")
