//! Poses as typed arrays over the module's own memory.

use js_sys::{Float32Array, Object, Reflect, Uint8Array, Uint32Array, WebAssembly};
use throng::{ClassId, Smoother};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::arguments::ClassIdArg;
use crate::output::Status;
use crate::simulation::Simulation;

#[wasm_bindgen(typescript_custom_section)]
const POSES: &str = r"
/**
 * All agents on the board, in no particular order. The arrays are views of the module's memory: read them before the next
 * call into throng, which may overwrite them or leave them empty.
 */
export interface Poses {
    readonly count: number;
    readonly id: Uint32Array;
    /** The centre of the body. A tile's middle is at whole numbers, and `z` is the layer. */
    readonly x: Float32Array;
    readonly y: Float32Array;
    readonly z: Float32Array;
    /** In tiles a tick. */
    readonly velocityX: Float32Array;
    readonly velocityY: Float32Array;
    /** In radians. It is 0 along x, and half of pi along y. */
    readonly facing: Float32Array;
    readonly team: Uint8Array;
    /** The side of the body. */
    readonly size: Uint8Array;
    /** A `Status`. */
    readonly status: Uint8Array;
    /** 1 if it stands exactly on its tile. */
    readonly isAtRest: Uint8Array;
}";

const FLOAT_NAMES: [&str; 6] = ["x", "y", "z", "velocityX", "velocityY", "facing"];
const BYTE_NAMES: [&str; 4] = ["team", "size", "status", "isAtRest"];

#[derive(Default)]
pub struct PoseArrays {
    smoother: Smoother,
    ids: Vec<u32>,
    floats: [Vec<f32>; FLOAT_NAMES.len()],
    bytes: [Vec<u8>; BYTE_NAMES.len()],
    /// The object that JavaScript was last given, and its view of `ids`.
    views: Option<(Object, Uint32Array)>,
}

impl PoseArrays {
    fn update(&mut self, sim: &throng::Simulation, alpha: f32) -> Object {
        self.smoother.update(sim, alpha);
        let count = sim.clusters().map(|cluster| cluster.ids().len()).sum();
        self.ids.resize(count, 0);
        self.floats.iter_mut().for_each(|column| column.resize(count, 0.0));
        self.bytes.iter_mut().for_each(|column| column.resize(count, 0));
        let lanes = sim.clusters().flat_map(|cluster| (0..cluster.ids().len()).map(move |lane| (cluster, lane)));
        for (index, ((cluster, lane), (agent, pose))) in lanes.zip(self.smoother.poses()).enumerate() {
            let floats = [pose.centre.x, pose.centre.y, pose.centre.z, pose.velocity.x, pose.velocity.y, pose.facing];
            let status = Status::from(cluster.statuses()[lane]) as u8;
            let bytes = [cluster.teams()[lane].get(), cluster.sizes()[lane], status, pose.is_at_rest.into()];
            self.ids[index] = agent.get();
            self.floats.iter_mut().zip(floats).for_each(|(column, value)| column[index] = value);
            self.bytes.iter_mut().zip(bytes).for_each(|(column, value)| column[index] = value);
        }
        // The columns move only when their length changes. When the memory grows, all views of it become empty.
        let kept = self.views.take().filter(|(_, ids)| count > 0 && ids.length() as usize == count);
        let views = kept.unwrap_or_else(|| self.new_views());
        self.views.insert(views).0.clone()
    }

    fn new_views(&self) -> (Object, Uint32Array) {
        let (object, count) = (Object::new(), self.ids.len() as u32);
        let set = |name: &str, value: &JsValue| _ = Reflect::set(&object, &name.into(), value);
        let memory = wasm_bindgen::memory().unchecked_into::<WebAssembly::Memory>().buffer();
        let ids = Uint32Array::new_with_byte_offset_and_length(&memory, self.ids.as_ptr().addr() as u32, count);
        set("count", &count.into());
        set("id", &ids);
        for (name, column) in FLOAT_NAMES.iter().zip(&self.floats) {
            set(name, &Float32Array::new_with_byte_offset_and_length(&memory, column.as_ptr().addr() as u32, count));
        }
        for (name, column) in BYTE_NAMES.iter().zip(&self.bytes) {
            set(name, &Uint8Array::new_with_byte_offset_and_length(&memory, column.as_ptr().addr() as u32, count));
        }
        (object, ids)
    }
}

#[wasm_bindgen]
impl Simulation {
    /// The smooth poses for the moment when the fraction `alpha` of the time to the next tick has passed. Call it once for
    /// each frame. While the number of agents stays the same, it allocates nothing.
    #[wasm_bindgen(unchecked_return_type = "Poses")]
    pub fn poses(&mut self, alpha: f32) -> Object {
        self.poses.update(self.source.sim(), alpha)
    }

    /// Limits how fast a class's facing turns. Without a limit, a turn takes one step.
    #[wasm_bindgen(js_name = setTurnRate)]
    pub fn set_turn_rate(&mut self, class_id: &ClassIdArg, radians_per_tick: f32) -> Result<()> {
        Ok(self.poses.smoother.set_turn_rate(ClassId::new(class_id.get()?), radians_per_tick)?)
    }
}
