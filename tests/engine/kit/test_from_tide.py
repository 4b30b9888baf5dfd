"""The kit under Tide's names and types."""

import ast
import inspect
import textwrap
from importlib import import_module

import tidemill
from tests.games import write_game
from tidemill.engine.core.primitives.marks import traits_of

SOURCE = """
    singleton Store
    {
        Grid2<int> costs = Grid2(4, 4);
        Spatial.SpatialHash crowd;
        Physics.Platformer body;
        Physics.PlatformerSettings tuning;
        Physics.Level level;
    }

    scene Main {}

    system Tour(mut Store s, Time time)
    {
        Debug.Log($"{Curves.Damp(100, 40, 0.2, 0.5):F3} {Curves.Tween(10, 30, 0.25, .Smooth)}");
        Debug.Log($"{Curves.Ease(Curves.Ease.OutCubic, 0.5)}");
        Debug.Log($"{Flight.Aim(float2(30, 0), 20, 9.81)!.low:F3}");
        Debug.Log($"{Geometry.Segment(float2(0, 0), float2(4, 0)).Closest(float2(5, 3))}");

        List<int> samples = [3, 1, 2];
        Debug.Log($"{Numeric.Percentile(samples, 50) ?? 0}");

        foreach (var at in s.costs) s.costs[at] = 1;
        Debug.Log($"{Spatial.FindPath(s.costs, int2(0, 0), int2(3, 3), true)!.cost:F3}");
        s.crowd.Insert(7, float2(1, 1));
        Debug.Log($"{s.crowd.Near(float2(1, 1), 1)}");

        var ball = Physics.Circle(float2(0, 0), 1);
        Debug.Log($"{Physics.Overlap(ball, Physics.Circle(float2(1.5, 0), 1))!.depth}");
        s.body.Step(s.tuning, 0, false, false, s.level, time.dt);
        Debug.Log($"{s.body.velocity.y:F3}");
    }
"""


def test_each_module_is_called_from_tide(tmp_path, capsys):
    tidemill.load(write_game(tmp_path, SOURCE, "game.tide")).match().step()
    wanted = ["50.607 13.125", "0.875", "0.413", "(4, 0)", "2", "4.243", "[7]", "0.5", "-0.625"]
    assert capsys.readouterr().out.splitlines() == wanted


KIT = ("cameras", "collision", "curves", "flight", "geometry", "numeric", "physics", "spatial")
OBJECTS = ("Animator", "Camera2D", "Emitter", "Emitter3D", "ModelAnimator", "Transition")
CHANGING = ("append", "clear", "extend", "insert", "pop", "remove", "sort")


def changes_self(cls, name):
    """Judge by its source whether a method changes its object, or gives nothing else."""
    method = inspect.getattr_static(cls, name, None)
    if not inspect.isfunction(method):
        return False
    [function] = ast.parse(textwrap.dedent(inspect.getsource(method))).body
    for node in ast.walk(function):
        match node:
            case ast.Attribute(ctx=ast.Store()) if ast.unparse(node).startswith("self."):
                return True
            case ast.Call(ast.Attribute(ast.Name("self"), other)) if changes_self(cls, other):
                return True
            case ast.Call(ast.Attribute(ast.Attribute(ast.Name("self")), other)):
                if other in CHANGING:
                    return True
    return name[0] != "_" and name != "use" and ast.unparse(function.returns) == "None"


def test_the_methods_that_need_mut_are_those_that_change_their_object():
    modules = [import_module(f"tidemill.{name}") for name in KIT]
    public = [getattr(module, name) for module in modules for name in module.__all__]
    classes = [*filter(inspect.isclass, public), *(getattr(tidemill, name) for name in OBJECTS)]
    methods = {(cls, name) for cls in classes for name in dir(cls) if name[0] != "_"}
    methods = {each for each in methods if inspect.isfunction(inspect.getattr_static(*each))}
    marked = {each for each in methods if traits_of(getattr(*each)).changes}
    assert marked == {each for each in methods if changes_self(*each)}
    assert (tidemill.Animator, "play") in marked and (tidemill.Animator, "frame") not in marked
