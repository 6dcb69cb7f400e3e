//! The camera path's CSV file, as programs and spreadsheets save it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use csv::StringRecord;

use super::{CameraPath, Pose};
use crate::atomic_file;
use crate::camera::CameraError;

const COLUMNS: [&str; 6] = ["eye_x", "eye_y", "eye_z", "target_x", "target_y", "target_z"];
/// Over half a million frames.
const MAX_BYTES: u64 = 64 << 20;
/// Room for a title or comments above the header.
const MAX_ROWS_BEFORE_HEADER: usize = 100;

/// Why a camera path cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", file.display())]
pub struct PathError {
    file: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("a camera path may be at most {} MiB; split it", MAX_BYTES >> 20)]
    TooLarge,
    #[error("no header names {}; a camera path is a UTF-8 CSV file with the columns {}", .0.join(", "), COLUMNS.join(","))]
    MissingColumns(Vec<&'static str>),
    #[error("two columns are called {0}; remove one")]
    RepeatedColumn(&'static str),
    #[error("there are no frames; add a row for each under the header")]
    Empty,
    #[error("line {0}: {1}")]
    Row(usize, RowFault),
}

#[derive(Debug, thiserror::Error)]
enum RowFault {
    #[error("there are more values than columns; write numbers as 1234.5")]
    TooLong,
    #[error("{0} is empty; fill it in or remove the row")]
    Missing(&'static str),
    #[error("{0} is {1:?}, not a finite number such as 1234.5")]
    NotANumber(&'static str, String),
    #[error("{0} is {1:?}, where the comma or the point may mark thousands; write numbers as 1234.5")]
    Ambiguous(&'static str, String),
    #[error(transparent)]
    Camera(#[from] CameraError),
}

impl CameraPath {
    /// Reads a CSV file with one frame a row, and the columns `eye_x,eye_y,eye_z,target_x,target_y,target_z` in any
    /// order and case. Commas, semicolons or tabs may part them. Other columns and blank rows are ignored.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, PathError> {
        let read = || {
            let mut bytes = Vec::new();
            if File::open(&file)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
                return Err(Cause::TooLarge);
            }
            parse(&String::from_utf8_lossy(&bytes))
        };
        read().map_err(|cause| PathError { file: file.as_ref().into(), cause })
    }

    /// Writes the file that [`load`](Self::load) reads, with no loss of precision.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<(), PathError> {
        let written = atomic_file::write(file.as_ref(), |out| {
            writeln!(out, "{}", COLUMNS.join(","))?;
            for Pose { eye: [x, y, z], target: [to_x, to_y, to_z] } in &self.poses {
                writeln!(out, "{x},{y},{z},{to_x},{to_y},{to_z}")?;
            }
            Ok(())
        });
        written.map_err(|cause| PathError { file: file.as_ref().into(), cause })
    }
}

fn parse(text: &str) -> Result<CameraPath, Cause> {
    let header = Header::find(text)?;
    let frames = || rows(text, header.delimiter).skip(header.row + 1);
    let mut marks = Marks::default();
    for row in frames() {
        header.columns.iter().filter_map(|&column| row.get(column)).for_each(|value| marks.note(value));
    }
    let poses: Vec<_> = frames()
        .map(|row| header.pose(&row, &marks).map_err(|fault| Cause::Row(line_of(&row, text), fault)))
        .collect::<Result<_, _>>()?;
    if poses.is_empty() { Err(Cause::Empty) } else { Ok(CameraPath { poses }) }
}

/// The rows that are not blank.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Text in memory with rows of any length gives the reader nothing to fail on.
    builder.from_reader(text.as_bytes()).into_records().flatten().filter(|row| row.iter().any(|cell| !cell.is_empty()))
}

fn line_of(row: &StringRecord, text: &str) -> usize {
    // The reader's position is where the row before ended, ahead of any empty lines.
    let rest = &text[row.position().map_or(0, |position| position.byte() as usize)..];
    text[..text.len() - rest.trim_start_matches(['\r', '\n']).len()].lines().count() + 1
}

struct Header {
    delimiter: u8,
    row: usize,
    width: usize,
    /// Where each of [`COLUMNS`] is.
    columns: Vec<usize>,
}

impl Header {
    fn find(text: &str) -> Result<Self, Cause> {
        let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let mut fewest_missing = COLUMNS.to_vec();
        for delimiter in [b',', b';', b'\t'] {
            for (row, cells) in rows(text, delimiter).take(MAX_ROWS_BEFORE_HEADER).enumerate() {
                let names: Vec<_> = cells.iter().map(letters).collect();
                let places = COLUMNS.map(|column| {
                    let wanted = letters(column);
                    (column, (0..names.len()).filter(|&place| names[place] == wanted).collect::<Vec<_>>())
                });
                let missing: Vec<_> =
                    places.iter().filter(|(_, at)| at.is_empty()).map(|(column, _)| *column).collect();
                if missing.is_empty() {
                    let columns = places.into_iter().map(|(column, at)| match at[..] {
                        [place] => Ok(place),
                        _ => Err(Cause::RepeatedColumn(column)),
                    });
                    return Ok(Self {
                        delimiter,
                        row,
                        width: names.len(),
                        columns: columns.collect::<Result<_, _>>()?,
                    });
                }
                fewest_missing = std::cmp::min_by_key(fewest_missing, missing, Vec::len);
            }
        }
        Err(Cause::MissingColumns(fewest_missing))
    }

    fn pose(&self, row: &StringRecord, marks: &Marks) -> Result<Pose, RowFault> {
        if row.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(RowFault::TooLong);
        }
        // Spreadsheets part columns with semicolons where the comma is the decimal mark.
        let comma_is_decimal = !marks.point && (marks.certain_comma || self.delimiter == b';');
        let number = |index: usize| {
            let (name, cell) = (COLUMNS[index], row.get(self.columns[index]).unwrap_or(""));
            match cell.replace(',', ".").replace('\u{2212}', "-").parse::<f64>() {
                _ if cell.is_empty() => Err(RowFault::Missing(name)),
                Ok(_) if cell.contains(',') && !comma_is_decimal => Err(RowFault::Ambiguous(name, cell.into())),
                Ok(value) if value.is_finite() => Ok(value),
                _ => Err(RowFault::NotANumber(name, cell.into())),
            }
        };
        let pose = Pose { eye: [number(0)?, number(1)?, number(2)?], target: [number(3)?, number(4)?, number(5)?] };
        pose.camera([1, 1])?;
        Ok(pose)
    }
}

/// What a file's numbers reveal of its decimal mark.
#[derive(Default)]
struct Marks {
    point: bool,
    /// A comma stands where no separator of thousands could.
    certain_comma: bool,
}

impl Marks {
    fn note(&mut self, number: &str) {
        self.point |= number.contains('.');
        self.certain_comma |= number.split_once(',').is_some_and(|(_, fraction)| fraction.len() != 3);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const HEADER: &str = "eye_x,eye_y,eye_z,target_x,target_y,target_z";

    #[test]
    fn files_as_spreadsheets_save_them_give_the_same_path() {
        let expected = [Pose { eye: [1.5, 2.0, -3.0], target: [4.0, 5.25, 6000.0] }];
        for text in [
            &format!("{HEADER}\n1.5,2,-3,4,5.25,6000"),
            &format!("\u{feff}{HEADER}\r\n\r\n1.5,2,-3,4,5.25,6E+03\r\n,,,,,\r\n"),
            &format!("My flight\n\n{HEADER},\r 1.5 , 2,\u{2212}3,4,5.25,6000,\r"),
            &format!("# {HEADER}\n\"1,5\",2,-3,4,\"5,25\",6000\n"),
            "sep=;\neye_x;eye_y;eye_z;target_x;target_y;target_z\n1,500;2;-3;4;5,250;6000\n",
            "note\tTarget Z\tTARGET_Y\ttargetX\tEye_Z\tEye_Y\tEye_X\nup, left\t6000\t5.25\t4\t-3\t2\t1.5\n",
        ] {
            assert_eq!(parse(text).unwrap().poses, expected, "{text}");
        }
    }

    #[test]
    fn faults_are_named_with_their_line() {
        for (rows, message) in [
            ("", "there are no frames"),
            ("1,2,3,4,5,6\r\n\r\n1,NaN,3,4,5,6", "line 4: eye_y is \"NaN\""),
            ("1,2,3,4,5", "line 2: target_z is empty"),
            ("1,2,3,1,2,3", "line 2: the camera looks at itself"),
            ("1,5,2,3,4,5,6", "line 2: there are more values than columns"),
            ("\"1,234\",2,3,4,5,6", "line 2: eye_x is \"1,234\", where the comma"),
            ("1.234,\"2,5\",3,4,5,6", "line 2: eye_y is \"2,5\", where the comma"),
        ] {
            let error = parse(&format!("{HEADER}\r\n{rows}")).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
        assert!(parse("eye_x,eye_y,eye_z,target_x,target_y\n").unwrap_err().to_string().contains("names target_z;"));
        assert!(matches!(parse(&format!("{HEADER},Eye X\n")), Err(Cause::RepeatedColumn("eye_x"))));
    }

    #[test]
    fn a_camera_may_look_straight_down() {
        assert!(parse(&format!("{HEADER}\n1,9,3,1,0,3")).unwrap().cameras([4, 3]).is_ok());
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_saved_path_loads_exactly(eye in [-1e7..1e7, -1e7..1e7, -1e-3..1e-3]) {
            let folder = tempfile::tempdir().unwrap();
            let (file, path) = (folder.path().join("path.csv"), CameraPath { poses: vec![Pose { eye, target: [0.1; 3] }] });
            path.save(&file).unwrap();
            prop_assert_eq!(CameraPath::load(&file).unwrap(), path);
        }

        #[test]
        fn any_rows_give_cameras_or_an_error(rows in "([0-9]{1,3},){0,9}[-0-9e.,;\"\r\n é\u{feff}]{0,40}") {
            if let Ok(path) = parse(&format!("\u{feff}{HEADER}\n{rows}")) {
                prop_assert!(path.cameras([4, 3]).is_ok());
            }
        }
    }
}
