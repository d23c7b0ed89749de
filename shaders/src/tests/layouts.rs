//! The shaders agree with the Rust types, as naga reads them. No GPU is needed.

use std::mem::offset_of;

use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::naga::{ArraySize, Expression, Literal, Module, TypeInner, front};

use crate::congestion::traffic::UsedTiles;
use crate::congestion::{Averages, COUNTER_BITS, Lanes, OccupiedRows, PricePage, Tariff, Weights};
use crate::distance::gpu::batch::{LISTED, LinkRecord, PageRecord, SEED_LANES, STAMPS};
use crate::distance::gpu::chunk_cache::ChunkSlot;
use crate::distance::gpu::{TOO_FAR, UNSETTLED};
use crate::distance::{FAR, WasteLimits};
use crate::gpu::Shader;
use crate::gpu::receipt::ChainRecord;
use crate::labels::{Joins, Labels, NONE};
use crate::sort::gpu::{BLOCK_KEYS, Counts, SortPass};

fn parse(shader: Shader) -> Module {
    let source = shader.source();
    front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{shader:?}: {}", error.emit_to_string(source)))
}

/// The bytes of each binding in order, or of one item where it is an array of any length.
fn binding_sizes(module: &Module) -> Vec<usize> {
    let bound = module.global_variables.iter().filter_map(|(_, global)| Some((global.binding.as_ref()?, global.ty)));
    let size = |(index, (binding, ty)): (u32, (&wgpu::naga::ResourceBinding, _))| {
        assert_eq!((binding.group, binding.binding), (0, index));
        let ty: &wgpu::naga::Type = &module.types[ty];
        match ty.inner {
            TypeInner::Array { size: ArraySize::Dynamic, stride, .. } => stride as usize,
            _ => ty.inner.size(module.to_ctx()) as usize,
        }
    };
    (0..).zip(bound).map(size).collect()
}

fn assert_fields(shader: Shader, name: &str, expected: &[(&str, usize)]) {
    let module = parse(shader);
    let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
    let TypeInner::Struct { members, .. } = &ty.inner else { panic!("{name} is no struct") };
    let fields: Vec<_> = members.iter().map(|field| (field.name.as_deref().unwrap(), field.offset as usize)).collect();
    assert_eq!(fields, expected);
}

fn constant(shader: Shader, name: &str) -> u32 {
    let module = parse(shader);
    let (_, constant) = module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name)).unwrap();
    match module.global_expressions[constant.init] {
        Expression::Literal(Literal::U32(value)) => value,
        Expression::Literal(Literal::I32(value)) => value.cast_unsigned(),
        _ => panic!("{name} is no integer"),
    }
}

#[test]
fn shaders_are_valid_with_no_optional_capability() {
    for (index, shader) in Shader::ALL.into_iter().enumerate() {
        assert_eq!(shader as usize, index);
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&parse(shader)).unwrap();
    }
}

#[test]
fn bindings_have_the_sizes_of_their_rust_types() {
    let (word, pass, counts) = (size_of::<u32>(), size_of::<SortPass>(), size_of::<Counts>());
    let weights = size_of_val(&Weights::default().to_uniform()[..]);
    let (page, chunk) = (size_of::<PageRecord>(), size_of::<ChunkSlot>());
    let (prices, link) = (size_of::<PricePage>(), size_of::<LinkRecord>());
    for shader in Shader::ALL {
        let expected: &[usize] = match shader {
            Shader::CongestionAveraged => &[
                weights,
                size_of::<UsedTiles>(),
                word,
                size_of::<Lanes>(),
                size_of::<Averages>(),
                size_of::<PricePage>(),
                word,
            ],
            Shader::CongestionClassic => &[word, size_of::<OccupiedRows>(), size_of::<PricePage>(), word],
            Shader::DistanceRank => &[word, word, page, chunk, prices, link, word, word, size_of::<WasteLimits>()],
            Shader::DistanceRelax => &[word, word, page, chunk, prices, link, word, word],
            Shader::DistanceSeed => &[word, word],
            Shader::Labels => &[size_of::<Joins>(), size_of::<Labels>()],
            Shader::Receipt => &[size_of::<ChainRecord>()],
            Shader::SortCount => &[pass, word, word, counts],
            Shader::SortScan => &[pass, counts, counts],
            Shader::SortScatter => &[pass, word, word, counts, counts, word],
        };
        assert_eq!(binding_sizes(&parse(shader)), expected, "{shader:?}");
    }
}

#[test]
fn fields_lie_where_rust_puts_them() {
    macro_rules! offsets {
        ($type:ty: $($field:ident),+) => { &[$((stringify!($field), offset_of!($type, $field))),+] };
    }
    let page = offsets!(PageRecord: chunk, prices, inward, first_link, link_count, around);
    assert_fields(Shader::DistanceRank, "Page", page);
    assert_fields(Shader::DistanceRank, "Link", offsets!(LinkRecord: start, end, cost, is_taken));
    assert_fields(Shader::DistanceRank, "WasteLimits", offsets!(WasteLimits: tie, fair));
    assert_fields(Shader::Labels, "Joins", offsets!(Joins: open, east, south));
    assert_fields(Shader::Receipt, "Chain", &[("previous", 0), ("serial", 8), ("proven", 16)]);
    assert_fields(Shader::SortCount, "SortPass", offsets!(SortPass: key_count, block_count, shift, mask, is_first));

    // Each term's value is the word that it should be in.
    let [wide, medium, narrow] = [0, 8, 16].map(|first| Tariff::new(std::array::from_fn(|index| first + index as u16)));
    let words = Weights { wide, medium, narrow, keep: 24, gain: 25, contraflow: 26, floor: 27, cap: 28 }.to_uniform();
    let offset = |number| words.iter().position(|&word| word == number).unwrap() * size_of::<u32>();
    let names = ["wide", "medium", "narrow", "keep", "gain", "contraflow", "floor", "cap"];
    let fields: Vec<_> = names.into_iter().zip([0, 8, 16, 24, 25, 26, 27, 28].map(offset)).collect();
    assert_fields(Shader::CongestionAveraged, "Weights", &fields);
    let names = ["opposing", "crossing", "following", "stalled", "crowding"];
    assert_fields(Shader::CongestionAveraged, "Tariff", &names.into_iter().zip((0..).map(offset)).collect::<Vec<_>>());
    assert_fields(Shader::CongestionAveraged, "UsedTiles", offsets!(UsedTiles: rows, first));
    assert_fields(Shader::CongestionAveraged, "Lanes", offsets!(Lanes: against, narrow, medium));
}

#[test]
fn constants_agree() {
    assert_eq!(constant(Shader::CongestionAveraged, "COUNTER_BITS"), COUNTER_BITS);
    let names = ["FAR", "NARROW_LIMIT", "UNSETTLED", "TOO_FAR"];
    let values = [FAR, FAR / 2, UNSETTLED, TOO_FAR];
    assert_eq!(names.map(|name| constant(Shader::DistanceRank, name)), values);
    assert_eq!(constant(Shader::DistanceSeed, "LANES") as usize, SEED_LANES);
    assert_eq!(["LISTED", "STAMPS"].map(|name| constant(Shader::DistanceRelax, name) as usize), [LISTED, STAMPS]);
    assert_eq!(constant(Shader::Labels, "NONE"), NONE.into());
    assert_eq!(constant(Shader::SortCount, "BLOCK_KEYS") as usize, BLOCK_KEYS);
}
