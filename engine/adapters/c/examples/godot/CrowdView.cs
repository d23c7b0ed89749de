// Draws 1,000 soldiers. Attach it to a MultiMeshInstance2D. It has no [Tool], so the editor does not run it.
using Godot;
using Throng;

public partial class CrowdView : MultiMeshInstance2D
{
    const float TilePixels = 8;
    Crowd crowd;
    Smoother smoother;

    public override void _EnterTree()
    {
        (crowd, smoother) = (new Crowd(128, 72), new Smoother());
        var soldier = ThrongAgent.Near((20, 20));
        (soldier.speed, soldier.goal) = (new ThrongSpeed(1, 8), ThrongGoal.Tile((100, 50)).Within(8));
        for (var count = 0; count < 1000; count++) crowd.Spawn(soldier);
        var quad = new QuadMesh { Size = new Vector2(0.9f, 0.6f) * TilePixels };
        Multimesh = new MultiMesh { TransformFormat = MultiMesh.TransformFormatEnum.Transform2D, Mesh = quad };
    }

    public override void _PhysicsProcess(double delta) => crowd.Step();

    public override void _Process(double delta)
    {
        var sprites = smoother.Sprites(crowd, (float)Engine.GetPhysicsInterpolationFraction());
        if (Multimesh.InstanceCount != sprites.Length) Multimesh.InstanceCount = sprites.Length;
        for (var index = 0; index < sprites.Length; index++)
        {
            var pose = sprites[index].pose;
            Multimesh.SetInstanceTransform2D(index, new Transform2D(pose.facing, new Vector2(pose.x, pose.y) * TilePixels));
        }
    }

    public override void _ExitTree()
    {
        smoother.Dispose();
        crowd.Dispose();
    }
}
