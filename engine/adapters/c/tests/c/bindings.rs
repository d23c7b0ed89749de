//! Makes the header and the C# bindings from the sources, and fails if the committed ones differ.

use std::fs;
use std::path::Path;

use cbindgen::{Config, DocumentationStyle, Language, RenameRule, Style};

use crate::here;

/// The sources, in the order of the header.
const SOURCES: &str = "failure values calls/general calls/building calls/world calls/agents calls/orders calls/tick \
    calls/smoothing \
    calls/paths calls/entities calls/space calls/packets calls/snapshots calls/replays calls/machine calls/combat \
    calls/formations calls/areas calls/assignment calls/seam";

const PREAMBLE: &str = "\
// throng: deterministic crowds on a tile world. MIT or Apache-2.0. This file is generated from the Rust sources.
//
// - A call returns THRONG_OK or an error, whose message throng_last_error has. A refused call changes nothing.
// - Start each struct as zeros, which are its defaults. A flag is true unless it is 0. Text is UTF-8.
// - A pointer must have as many items as its count says. It may be null only if that is 0. None is kept.
// - A call that lists takes a buffer, its `capacity` and a `count`. It always sets the count, and writes all or none.
// - Any thread may make any call. Queries of one simulation run at once, and changes wait for their turn.";

#[test]
fn the_bindings_are_current() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("throng.rs");
    fs::write(&source, plain_source()).unwrap();
    for (name, text) in [("include/throng.h", header(&source)), ("csharp/Runtime/Native.cs", csharp(&source))] {
        if std::env::var_os("THRONG_WRITE_BINDINGS").is_some() {
            fs::write(here(name), &text).unwrap();
        }
        let is_current = fs::read_to_string(here(name)).unwrap().lines().eq(text.lines());
        assert!(is_current, "{name} is stale: run this test with THRONG_WRITE_BINDINGS=1");
    }
}

#[test]
fn every_export_is_in_the_header_and_unsafe_code_is_in_one_file() {
    let header = fs::read_to_string(here("include/throng.h")).unwrap();
    for file in fs::read_dir(here("src/calls")).unwrap() {
        let source = fs::read_to_string(file.unwrap().path()).unwrap();
        assert!(!source.replace("#[unsafe(no_mangle)]", "").contains("unsafe"));
        for export in source.split("extern \"C\" fn ").skip(1) {
            let name = export.split_inclusive('(').next().unwrap();
            assert!(header.contains(name), "{name}) is missing");
        }
    }
}

/// All sources as one, with each of the safe wrappers spelled as the type that it wraps.
fn plain_source() -> String {
    let sources = SOURCES.split(' ').map(|name| fs::read_to_string(here(&format!("src/{name}.rs"))).unwrap());
    let mut text = sources.collect::<String>().replace("//!", "//").replace("pub type Result", "type Result");
    for (wrapper, plain) in [(" In<", " *const "), (" Out<", " *mut "), (" Choice<", " ")] {
        let mut pieces = text.split(wrapper);
        let first = pieces.next().unwrap().to_owned();
        text = pieces.fold(first, |text, piece| text + plain + &piece.replacen('>', "", 1));
    }
    text
}

fn header(source: &Path) -> String {
    let mut config = Config {
        language: Language::C,
        header: Some(PREAMBLE.into()),
        include_guard: Some("THRONG_H".into()),
        no_includes: true,
        sys_includes: vec!["stdint.h".into()],
        cpp_compat: true,
        style: Style::Both,
        line_length: 120,
        documentation_style: DocumentationStyle::C99,
        ..Config::default()
    };
    config.enumeration.rename_variants = RenameRule::QualifiedScreamingSnakeCase;
    let mut text = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(source).generate().unwrap().write(&mut text);
    let renames = [
        ("THRONG_RESULT_OK", "THRONG_OK"),
        ("THRONG_RESULT_", "THRONG_ERROR_"),
        ("_KIND_", "_"),
        ("THRONG_ONE 65536", "THRONG_ONE INT64_C(65536)"),
        ("18446744073709551615ull", "UINT64_MAX"),
        ("4294967295", "UINT32_MAX"),
        ("9223372036854775807", "INT64_MAX"),
    ];
    renames.iter().fold(String::from_utf8(text).unwrap(), |text, (old, new)| text.replace(old, new))
}

fn csharp(source: &Path) -> String {
    let output = source.with_extension("cs");
    csbindgen::Builder::default()
        .input_extern_file(source)
        .csharp_namespace("Throng")
        .csharp_class_name("Native")
        .csharp_class_accessibility("public")
        .csharp_dll_name("throng_c")
        .csharp_dll_name_if("UNITY_IOS && !UNITY_EDITOR", "__Internal")
        .generate_csharp_file(&output)
        .unwrap();
    // csbindgen cannot read constants above 2³¹.
    let constant = |line: &str| {
        let (name, rest) = line.strip_prefix("pub const ")?.split_once(": ")?;
        let (kind, value) = rest.split_once(" = ")?;
        let (_, kind) =
            [("u8", "byte"), ("u32", "uint"), ("u64", "ulong"), ("i64", "long")].iter().find(|it| it.0 == kind)?;
        Some(format!("        public const {kind} {name} = {}\n", value.replace('_', "")))
    };
    let constants: String = fs::read_to_string(source).unwrap().lines().filter_map(constant).collect();
    fs::read_to_string(output).unwrap().replacen("#endif\n", &format!("#endif\n\n{constants}"), 1)
}
