// Draws 1,000 soldiers. Put it on a game object, with a mesh, and a material that has Enable GPU Instancing on.
using Throng;
using UnityEngine;

public class CrowdView : MonoBehaviour
{
    public Mesh mesh;
    public Material material;
    readonly Matrix4x4[] batch = new Matrix4x4[511]; // the most that one call draws with any shader
    Crowd crowd;
    Smoother smoother;

    void OnEnable()
    {
        (crowd, smoother) = (new Crowd(256, 256), new Smoother());
        var soldier = ThrongAgent.Near((20, 20));
        (soldier.speed, soldier.goal) = (new ThrongSpeed(1, 8), ThrongGoal.Tile((200, 90)).Within(8));
        for (var count = 0; count < 1000; count++) crowd.Spawn(soldier);
    }

    void FixedUpdate() => crowd.Step();

    void Update()
    {
        var sprites = smoother.Sprites(crowd, (Time.time - Time.fixedTime) / Time.fixedDeltaTime);
        for (var index = 0; index < sprites.Length; index++)
        {
            var (pose, place) = (sprites[index].pose, index % batch.Length);
            var rotation = Quaternion.Euler(0, 90 - pose.facing * Mathf.Rad2Deg, 0);
            batch[place] = Matrix4x4.TRS(new Vector3(pose.x, 0, pose.y), rotation, Vector3.one);
            if (place == batch.Length - 1 || index == sprites.Length - 1)
                Graphics.RenderMeshInstanced(new RenderParams(material), mesh, 0, batch, place + 1);
        }
    }

    void OnDisable()
    {
        smoother.Dispose();
        crowd.Dispose();
    }
}
