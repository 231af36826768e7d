use std::io::Cursor;

use ik_tools::render::{Gif, RenderError};

use super::*;

#[test]
fn a_png_reads_back_as_the_picture() {
    let picture = draw(HERO, &small().size(50, 31));
    let mut reader = png::Decoder::new(Cursor::new(picture.to_png().unwrap())).read_info().unwrap();
    let mut bytes = vec![0; 50 * 31 * 3];
    assert_eq!(reader.next_frame(&mut bytes).unwrap().width, 50);
    assert_eq!(bytes, picture.pixels().as_flattened());
}

#[test]
fn a_gif_plays_back_as_its_pictures_and_keeps_time() {
    let pictures = [0.0, 0.0, 80.0].map(|yaw| draw(HERO, &small().yaw(yaw).pitch(yaw)));
    let mut gif = Gif::new();
    pictures.iter().for_each(|picture| gif.push(picture, 1.0 / 30.0).unwrap());
    assert!(matches!(
        gif.push(&draw("", &small().size(20, 20)), 1.0),
        Err(RenderError::UnevenPictures)
    ));

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut reader = options.read_info(Cursor::new(gif.finish().unwrap())).unwrap();
    let (mut screen, mut delays) = (vec![[0; 3]; 120 * 120], 0);
    for picture in &pictures {
        let frame = reader.read_next_frame().unwrap().unwrap();
        delays += frame.delay;
        for (shown, &[red, green, blue, alpha]) in screen.iter_mut().zip(frame.buffer.as_chunks().0)
        {
            *shown = if alpha > 0 { [red, green, blue] } else { *shown };
        }
        let pairs = screen.as_flattened().iter().zip(picture.pixels().as_flattened());
        let error =
            pairs.map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / (120.0 * 120.0 * 3.0);
        assert!(error < 2.0, "off by {error} levels on average");
    }
    assert_eq!(delays, 10);
}

#[test]
fn a_sheet_holds_its_pictures_in_reading_order() {
    let mut pictures = [0.0, 90.0, 180.0].map(|yaw| draw(HERO, &small().size(40, 30).yaw(yaw)));
    let plain = pictures[2].clone();
    pictures[2].label("a label that is far too long, \u{1b}[31m and not ASCII: 手");
    assert_ne!(pictures[2], plain);
    let sheet = Picture::sheet(&pictures, 2).unwrap();
    assert_eq!([sheet.width(), sheet.height()], [84, 64]);
    for (picture, (left, top)) in pictures.iter().zip([(0, 0), (44, 0), (0, 34)]) {
        let rows = sheet.pixels().chunks(84).skip(top).map(|row| &row[left..left + 40]);
        assert!(rows.take(30).eq(picture.pixels().chunks(40)));
    }
    assert!(matches!(Picture::sheet(&[], 1), Err(RenderError::UnevenPictures)));
    assert!(matches!(Picture::sheet_size([4096, 16], 2, 2), Err(RenderError::TooLarge { .. })));
}
