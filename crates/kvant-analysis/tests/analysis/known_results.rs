//! The classic patterns, with lifespans that were computed independently.

use crate::{advance_naively, parse_life};
use kvant_analysis::{Analyzer, Outcome, lifespan};
use kvant_core::{Pattern, Symmetry};
use kvant_life::{Options, SimdLevel};

const RABBITS: &str = "136 blinker, 109 block, 65 beehive, 40 glider, 18 boat, 18 loaf, 7 ship, \
    4 tub, 3 pond, 2 toad";
const LIDKA: &str = "135 blinker, 102 block, 57 beehive, 28 glider, 18 loaf, 15 boat, 6 ship, \
    5 pond, 2 ship-tie, 2 tub, 1 beacon, 1 long boat, 1 toad";

macro_rules! lifespans {
    ($($name:ident: $body:expr, $generation:expr, $population:expr, $census:expr;)*) => {$(
        #[test]
        fn $name() {
            for symmetry in [Symmetry::Identity, Symmetry::Rotate90] {
                let fate = lifespan(&parse_life($body).transformed(symmetry)).unwrap();
                assert_eq!(fate.outcome(), &Outcome::Stable);
                assert_eq!(fate.generation(), $generation);
                assert_eq!(fate.population(), $population);
                assert_eq!(fate.census().to_string(), $census);
            }
        }
    )*};
}

lifespans! {
    one_cell: "o!", 1, 0, "nothing";
    two_cells: "2o!", 1, 0, "nothing";
    vee_triplet: "obo$bo!", 2, 0, "nothing";
    bent_triplet: "2o$2bo!", 2, 0, "nothing";
    diagonal_triplet: "o$bo$2bo!", 2, 0, "nothing";
    corner_triplet: "2o$o!", 1, 4, "1 block";
    straight_triplet: "3o!", 0, 3, "1 blinker";
    square_tetromino: "2o$2o!", 0, 4, "1 block";
    i_tetromino: "4o!", 2, 6, "1 beehive";
    s_tetromino: "b2o$2o!", 2, 6, "1 beehive";
    l_tetromino: "3o$o!", 3, 6, "1 beehive";
    t_tetromino: "3o$bo!", 9, 12, "4 blinker";
    y_pentomino: "4o$bo!", 3, 0, "nothing";
    z_pentomino: "2o$bo$b2o!", 3, 0, "nothing";
    p_pentomino: "2o$2o$o!", 4, 0, "nothing";
    u_pentomino: "obo$3o!", 4, 0, "nothing";
    n_pentomino: "3o$2b2o!", 5, 0, "nothing";
    w_pentomino: "o$2o$b2o!", 2, 7, "1 loaf";
    v_pentomino: "o$o$3o!", 3, 7, "1 loaf";
    i_pentomino: "5o!", 6, 12, "4 blinker";
    x_pentomino: "bo$3o$bo!", 6, 12, "4 blinker";
    l_pentomino: "4o$o!", 9, 12, "4 blinker";
    t_pentomino: "3o$bo$bo!", 10, 12, "4 blinker";
    r_pentomino: "b2o$2o$bo!", 1103, 116, "8 block, 6 glider, 4 beehive, 4 blinker, 1 boat, 1 loaf, 1 ship";
    letter_h: "obo$3o$obo!", 6, 0, "nothing";
    pi: "3o$obo$obo!", 173, 55, "6 block, 5 blinker, 2 pond";
    latin_cross: "bo$3o$bo$bo!", 5, 0, "nothing";
    row_of_6: "6o!", 12, 0, "nothing";
    row_of_7: "7o!", 14, 24, "4 beehive";
    row_of_8: "8o!", 48, 40, "4 beehive, 4 block";
    row_of_9: "9o!", 20, 24, "8 blinker";
    row_of_10: "10o!", 2, 18, "1 pentadecathlon";
    figure_eight: "3o$3o$3o$3b3o$3b3o$3b3o!", 0, 18, "1 figure eight";
    letter_z_5x5: "5o$3bo$2bo$bo$5o!", 12, 10, "2 glider";
    letter_z_4x4: "4o$2bo$bo$4o!", 7, 0, "nothing";
    z_hexomino: "2o$bo$bo$b2o!", 45, 0, "nothing";
    cheshire_cat: "bo2bo$b4o$o4bo$ob2obo$o4bo$b4o!", 7, 4, "1 block";
    harvester: "16b2o$15bobo$14bo$13bo$12bo$11bo$10bo$9bo$8bo$7bo$6bo$5bo$5o$4o$ob2o!", 17, 17, "3 block, 1 boat";
    overweight_ship: "3b3o$bo5bo$o$o6bo$7o!", 17, 0, "nothing";
    herschel: "o$obo$3o$2bo!", 128, 24, "2 block, 2 glider, 1 ship";
    diehard: "6bo$2o$bo3b3o!", 130, 0, "nothing";
    b_heptomino: "ob2o$3o$bo!", 148, 28, "3 block, 2 glider, 1 ship";
    thunderbird: "3o2$bo$bo$bo!", 243, 46, "4 beehive, 4 blinker, 2 boat";
    two_glider_mess: "2bo$obo$b2o$5bo$3b2o$4b2o!", 530, 72, "8 blinker, 4 block, 4 glider, 1 beehive, 1 ship";
    acorn: "bo$3bo$2o2b3o!", 5206, 633, "41 blinker, 34 block, 30 beehive, 13 glider, 8 boat, 5 loaf, 3 ship, 2 barge, 2 pond, 1 mango";
    rabbits: "o3b3o$3o2bo$bo!", 17331, 1744, RABBITS;
    bunnies: "o5bo$2bo3bo$2bo2bobo$bobo!", 17332, 1744, RABBITS;
    lidka: "10b3o$10bo$10bo3bo$11bo2bo$12b3o2$bo$obo$bo!", 29053, 1625, LIDKA;
    lidka_from_13_cells: "bo$obo$bo8$8bo$6bobo$5b2obo2$4b3o!", 29055, 1625, LIDKA;
    pulsar_parent: "5ob5o!", 21, 48, "1 pulsar";
    two_r_pentominoes: "b2o1195b2o$2o1197b2o$bo1197bo!", 2641, 224, "24 block, 8 beehive, 8 blinker, 4 glider, 2 boat, 2 loaf, 2 ship";
    glider_and_distant_block: "bo$2bo$3o998$1000b2o$1000b2o!", 3990, 0, "nothing";
    distant_gliders_that_meet: "bo$2bo$3o996$998b3o$998bo$999bo!", 2000, 0, "nothing";
    distant_gliders_that_miss: "bo$2bo$3o996$1018b3o$1018bo$1019bo!", 0, 10, "2 glider";
}

#[test]
fn bare_switch_engine() {
    let fate = lifespan(&parse_life("bobo$o$bo2bo$3b3o!")).unwrap();
    assert_eq!(fate.generation(), 3911);
    assert_eq!(fate.population(), 842);
    assert_eq!(fate.census().count("glider"), 12);
}

#[test]
fn a_diagonal_loses_both_ends_at_each_step() {
    for length in 1..=30u64 {
        let diagonal = Pattern::from_cells((0..length as i64).map(|at| (at, at))).unwrap();
        let fate = lifespan(&diagonal).unwrap();
        assert_eq!(fate.generation(), length.div_ceil(2));
        assert_eq!(fate.population(), 0);
    }
}

#[test]
fn generations_count_on_from_the_patterns_own() {
    let fate = lifespan(&advance_naively(&parse_life(crate::R_PENTOMINO), 101)).unwrap();
    assert_eq!(fate.generation(), 1103);
}

#[test]
fn every_instruction_set_gives_the_same_fate() {
    let r = parse_life(crate::R_PENTOMINO);
    for simd in SimdLevel::available() {
        let analyzer = Analyzer::new().with_options(Options::new().with_simd(simd));
        assert_eq!(analyzer.lifespan(&r), lifespan(&r));
    }
}
