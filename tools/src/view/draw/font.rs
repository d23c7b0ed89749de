//! Text, in Noto Sans Mono. Each density has a row of the printable ASCII characters in one image.

use std::ops::RangeInclusive;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use throng::glam::Vec2;

use super::colour::Colour;
use super::shape::{Image, ShapeInstance, ShapeKind};
use crate::view::control::Density;

const CHARACTERS: RangeInclusive<char> = ' '..='~';
/// The pixels that the image gives each character, both ways.
const PITCH: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Font(pub Density);

impl Font {
    /// White, with the characters in its opacity.
    pub fn image() -> Image {
        let (width, height) = (CHARACTERS.count() * PITCH, 2 * PITCH);
        let mut pixels = vec![Colour([0xff, 0xff, 0xff, 0]); width * height];
        for font in [Font(Density::Single), Font(Density::Double)] {
            for character in CHARACTERS {
                let raster = get_raster(character, FontWeight::Regular, font.height()).expect("the font has ASCII");
                let (left, top) = font.origin(character);
                for (y, row) in (top..).zip(raster.rows()) {
                    (left..).zip(row).for_each(|(x, &opacity)| pixels[y * width + x].0[3] = opacity);
                }
            }
        }
        Image { width: width as u32, height: height as u32, pixels }
    }

    /// The size of each character, in pixels.
    pub fn cell(self) -> Vec2 {
        Vec2::new(get_raster_width(FontWeight::Regular, self.height()) as f32, self.height().val() as f32)
    }

    /// The shapes of a line whose top left corner is `start`.
    pub fn write(self, text: &str, start: Vec2, colour: Colour) -> impl Iterator<Item = ShapeInstance> {
        text.chars().zip(0_u16..).filter(|&(character, _)| character != ' ').map(move |(character, column)| {
            let corner = start.round() + Vec2::X * self.cell() * f32::from(column);
            let (left, top) = self.origin(if CHARACTERS.contains(&character) { character } else { '?' });
            ShapeInstance::between(
                ShapeKind::Picture,
                [corner, corner + self.cell()],
                Vec2::new(left as f32, top as f32),
                colour,
            )
        })
    }

    fn height(self) -> RasterHeight {
        match self.0 {
            Density::Single => RasterHeight::Size16,
            Density::Double => RasterHeight::Size32,
        }
    }

    fn origin(self, character: char) -> (usize, usize) {
        ((character as usize - *CHARACTERS.start() as usize) * PITCH, (self.0 as usize - 1) * PITCH)
    }
}
