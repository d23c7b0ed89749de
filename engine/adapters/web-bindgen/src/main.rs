//! `wasm-bindgen --target web`, in the very version that the lock file gives the module.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder, name] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: MODULE FOLDER NAME")
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.typescript(true).omit_default_module_path(false);
    bindgen.remove_name_section(true).generate(folder)
}
