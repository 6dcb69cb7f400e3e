//! Heights, normals and ray casts, against the map's triangles taken one by one.

use cgmath::{InnerSpace, MetricSpace, Point3, Vector3};
use terrabake::heightmap::MapOptions;
use terrabake::terrain::Terrain;

use crate::support::{Map, Random};

const SIZES: [[u32; 2]; 6] = [[2, 2], [3, 2], [9, 70], [65, 65], [258, 30], [20, 531]];

fn vertex(map: &Map, [x, z]: [u32; 2]) -> Point3<f64> {
    let [east, south] = Map::SCALE.spacing;
    Point3::new(f64::from(x) * east, map.at([x, z]) * Map::SCALE.height, f64::from(z) * south)
}

fn triangles(map: &Map) -> Vec<[Point3<f64>; 3]> {
    let cells = (0..map.size[1] - 1).flat_map(|z| (0..map.size[0] - 1).map(move |x| (x, z)));
    let halves = cells.flat_map(|(x, z)| [[[x, z], [x, z + 1], [x + 1, z + 1]], [[x, z], [x + 1, z + 1], [x + 1, z]]]);
    halves.map(|corners| corners.map(|corner| vertex(map, corner))).collect()
}

/// Möller and Trumbore's test on every triangle.
fn brute_force(triangles: &[[Point3<f64>; 3]], origin: Point3<f64>, direction: Vector3<f64>) -> Option<Point3<f64>> {
    let distance = |&[a, b, c]: &[Point3<f64>; 3]| {
        let (across, from_corner) = (direction.cross(c - a), origin - a);
        let (volume, upward) = ((b - a).dot(across), from_corner.cross(b - a));
        let (u, v, distance) = (from_corner.dot(across) / volume, direction.dot(upward) / volume, (c - a).dot(upward));
        (u > -1e-9 && v > -1e-9 && u + v < 1.0 + 1e-9 && distance / volume >= 0.0).then_some(distance / volume)
    };
    triangles.iter().filter_map(distance).min_by(f64::total_cmp).map(|distance| origin + direction * distance)
}

/// From above, below or beside the map; a third of them along an axis or a diagonal, and half of those on a grid line.
fn any_ray(map: &Map, terrain: &Terrain, random: &mut Random) -> (Point3<f64>, Vector3<f64>) {
    let ([width, depth], [low, high]) = (terrain.extent(), terrain.height_range());
    let mut point = |beyond: f64| {
        let mut around = |low: f64, high: f64| low + (high - low + 1.0) * random.between(-beyond, 1.0 + beyond);
        Point3::new(around(0.0, width), around(low, high), around(0.0, depth))
    };
    let (mut origin, target) = (point(0.5), point(0.0));
    if random.unit() < 0.67 {
        return (origin, target - origin);
    }
    let steps = [0; 3].map(|_| random.between(-1.0, 2.0).floor());
    let direction = Vector3::new(steps[0] * Map::SCALE.spacing[0], steps[1], steps[2] * Map::SCALE.spacing[1]);
    if random.unit() < 0.5 {
        let sample = map.size.map(|side| random.between(0.0, side.into()) as u32);
        origin = Point3 { y: origin.y, ..vertex(map, sample) };
    }
    (origin, direction)
}

/// Each map in memory and from a pack.
fn for_each_terrain(mut check: impl FnMut(&Map, &Terrain, &mut Random)) {
    let folder = tempfile::tempdir().unwrap();
    for (seed, size) in (0..).zip(SIZES) {
        let map = Map::varied(size, seed);
        for terrain in [map.terrain(), Terrain::open(&[map.pack(folder.path())], &MapOptions::default()).unwrap()] {
            check(&map, &terrain, &mut Random(seed));
        }
    }
}

#[test]
fn rays_meet_what_brute_force_meets() {
    let (mut hits, mut misses) = (0, 0);
    for_each_terrain(|map, terrain, random| {
        let triangles = triangles(map);
        for _ in 0..500 {
            let (origin, direction) = any_ray(map, terrain, random);
            match (terrain.cast_ray(origin, direction).unwrap(), brute_force(&triangles, origin, direction)) {
                (Some(found), Some(expected)) if found.distance(expected) < 1e-6 => hits += 1,
                (None, None) => misses += 1,
                differing => panic!("{:?}, from {origin:?} along {direction:?}: {differing:?}", map.size),
            }
        }
    });
    assert!(hits > 1500 && misses > 1500, "{hits} hits and {misses} misses");
}

#[test]
fn no_ray_slips_between_cells() {
    for_each_terrain(|map, terrain, random| {
        for _ in 0..300 {
            let [x, z] = map.size.map(|side| random.between(0.0, side.into()) as u32);
            let on_outline = x == 0 || z == 0 || x + 1 == map.size[0] || z + 1 == map.size[1];
            let lean = if on_outline { 0.0 } else { 1e-3 };
            let direction = Vector3::new(random.between(-lean, lean), -1.0, random.between(-lean, lean));
            let target = vertex(map, [x, z]);
            for direction in [direction, -direction] {
                let hit = terrain.cast_ray(target - direction * 900.0, direction).unwrap();
                assert!(hit.is_some_and(|hit| hit.distance(target) < 1e-6), "{target:?}: {hit:?}");
            }
        }
    });
}

#[test]
fn a_direction_may_have_any_length() {
    let terrain = Map::from_fn([9, 9], |_, _| 0.0).terrain();
    for length in [1e-300, 1.0, 1e300] {
        let hit = terrain.cast_ray(Point3::new(0.0, 20.0, 5.0), Vector3::new(length, -length, 0.0)).unwrap();
        assert!(hit.unwrap().distance(Point3::new(20.0, 0.0, 5.0)) < 1e-9);
    }
}

#[test]
fn heights_lie_on_the_triangles_and_end_at_the_outline() {
    for_each_terrain(|map, terrain, random| {
        let (triangles, [width, depth]) = (triangles(map), terrain.extent());
        for _ in 0..200 {
            let [x, z] = [width, depth].map(|side| random.between(-0.1 * side, 1.1 * side).clamp(0.0, side));
            let expected = brute_force(&triangles, Point3::new(x, 1e4, z), -Vector3::unit_y()).unwrap().y;
            assert!((terrain.height_at(x, z).unwrap().unwrap() - expected).abs() < 1e-8);
        }
        for [x, z] in [[-1e-9, 0.0], [width.next_up(), 0.0], [0.0, depth.next_up()], [-1.0, -1.0], [f64::NAN, 0.0]] {
            assert_eq!((terrain.height_at(x, z).unwrap(), terrain.normal_at(x, z).unwrap()), (None, None));
        }
    });
}

#[test]
fn any_rectangle_reads_back() {
    for_each_terrain(|map, terrain, random| {
        for _ in 0..60 {
            let origin = map.size.map(|side| (random.between(0.0, 1.2 * f64::from(side)) as u32).min(side - 1));
            let size = [0, 1].map(|axis| random.between(0.0, f64::from(map.size[axis] - origin[axis] + 1)) as u32);
            let row = |z| (0..size[0]).map(move |x| map.at([origin[0] + x, origin[1] + z]) as f32);
            assert!((0..size[1]).flat_map(row).eq(terrain.heights(origin, size).unwrap()));
        }
    });
}

#[test]
fn normals_are_true_on_a_slope_and_in_a_bowl() {
    let slope = Map::from_fn([300, 7], |x, z| 20.0 * x - 52.0 * z).terrain();
    let bowl = Map::from_fn([300, 7], |x, z| x * x + 13.0 * z * z).terrain();
    let mut random = Random(1);
    for _ in 0..500 {
        let [x, z] = slope.extent().map(|side| random.between(-0.1 * side, 1.1 * side).clamp(0.0, side));
        assert!(slope.normal_at(x, z).unwrap().unwrap().distance(Vector3::new(-1.0, 1.0, 2.0).normalize()) < 1e-9);
        let (x, z) = (random.between(10.0, 2980.0), random.between(13.0, 65.0));
        let expected = Vector3::new(-x / 100.0, 1.0, -z / 13.0).normalize();
        assert!(bowl.normal_at(x, z).unwrap().unwrap().distance(expected) < 1e-9);
    }
}

#[test]
fn queries_that_never_wait_agree_with_each_other_on_coarse_tiles() {
    let (folder, map, mut random) = (tempfile::tempdir().unwrap(), Map::varied([700, 523], 3), Random(3));
    let (whole, streamed) = (map.terrain(), Terrain::open(&[map.pack(folder.path())], &MapOptions::default()).unwrap());
    let mut coarse = 0;
    for _ in 0..300 {
        let [x, z] = whole.extent().map(|side| random.between(0.0, side));
        assert_eq!(whole.loaded().height_at(x, z), whole.height_at(x, z).unwrap());
        let height = streamed.loaded().height_at(x, z).unwrap();
        let hit = streamed.loaded().cast_ray(Point3::new(x, 1e4, z), -Vector3::unit_y()).unwrap();
        assert!((hit.y - height).abs() < 1e-8);
        coarse += u32::from(whole.loaded().height_at(x, z) != Some(height));
    }
    assert!(coarse > 100);
}
