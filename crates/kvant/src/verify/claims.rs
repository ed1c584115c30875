//! The results on record. They come from the articles in *Kvant*, the Life Lexicon and Tomas
//! Rokicki's count of the Clock's states, or were computed by programs other than this one.

use super::clock::Clock::{self, *};
use super::hanoi::Hanoi::{self, *};
use super::life::Life::{self, *};
use crate::clock::{Class, Method::Fourteen, Method::TwentySix};
use crate::hanoi::Method::{Construct, Pinaev, Search};

#[rustfmt::skip]
pub(super) const LIFE: &[(Life, &str)] = &[
    (Polyplets(3), "5"),
    (Fate("v-triplet"), "nothing at 2"),
    (Fate("bent-triplet"), "nothing at 2"),
    (Fate("diagonal-triplet"), "nothing at 2"),
    (Fate("corner-triplet"), "4 cells at 1: 1 block"),
    (Fate("blinker"), "3 cells at 0: 1 blinker"),

    (Polyominoes(4), "5"),
    (Fate("block"), "4 cells at 0: 1 block"),
    (Fate("i-tetromino"), "6 cells at 2: 1 beehive"),
    (Fate("s-tetromino"), "6 cells at 2: 1 beehive"),
    (Fate("l-tetromino"), "6 cells at 3: 1 beehive"),
    (Fate("t-tetromino"), "12 cells at 9: 4 blinker"),

    (Polyominoes(5), "12"),
    (Fate("y-pentomino"), "nothing at 3"),
    (Fate("z-pentomino"), "nothing at 3"),
    (Fate("p-pentomino"), "nothing at 4"),
    (Fate("u-pentomino"), "nothing at 4"),
    (Fate("n-pentomino"), "nothing at 5"),
    (Fate("w-pentomino"), "7 cells at 2: 1 loaf"),
    (Fate("v-pentomino"), "7 cells at 3: 1 loaf"),
    (Fate("i-pentomino"), "12 cells at 6: 4 blinker"),
    (Fate("x-pentomino"), "12 cells at 6: 4 blinker"),
    (Fate("l-pentomino"), "12 cells at 9: 4 blinker"),
    (Fate("t-pentomino"), "12 cells at 10: 4 blinker"),
    (Fate("r-pentomino"), "116 cells at 1103: 8 block, 6 glider, 4 beehive, 4 blinker, 1 boat, 1 loaf, 1 ship"),
    (Populations("r-pentomino", &[100, 500, 1000, 1102]), "121 174 156 118"),
    (Peak("r-pentomino", 1103), "319 cells at 821"),
    (Extent("r-pentomino", 1103), "501x525 at (-240, -258)"),
    (Occurrences("r-pentomino", 1103, "glider"), "6"),

    (Fate("row-of-6"), "nothing at 12"),
    (Fate("row-of-7"), "24 cells at 14: 4 beehive"),
    (Fate("row-of-8"), "40 cells at 48: 4 beehive, 4 block"),
    (Fate("row-of-9"), "24 cells at 20: 8 blinker"),
    (Fate("row-of-10"), "18 cells at 2: 1 pentadecathlon"),
    (Diagonals(30), "1 1 2 2 3 3 4 4 5 5 6 6 7 7 8 8 9 9 10 10 11 11 12 12 13 13 14 14 15 15"),
    (Fate("letter-h"), "nothing at 6"),
    (Fate("pi-heptomino"), "55 cells at 173: 6 block, 5 blinker, 2 pond"),
    (Fate("latin-cross"), "nothing at 5"),
    (Fate("figure-eight"), "18 cells at 0: 1 figure eight"),
    (Fate("letter-z"), "10 cells at 12: 2 glider"),
    (Fate("small-letter-z"), "nothing at 7"),
    (Fate("z-hexomino"), "nothing at 45"),
    (Cells("cheshire-cat", 6), "o2bo$b2o!"),
    (Fate("cheshire-cat"), "4 cells at 7: 1 block"),
    (Fate("harvester"), "17 cells at 17: 3 block, 1 boat"),

    (Identity("block"), "still life, xs4_33"),
    (Identity("beehive"), "still life, xs6_696"),
    (Identity("loaf"), "still life, xs7_2596"),
    (Identity("boat"), "still life, xs5_253"),
    (Identity("ship"), "still life, xs6_356"),
    (Identity("tub"), "still life, xs4_252"),
    (Identity("pond"), "still life, xs8_6996"),
    (Identity("snake"), "still life, xs6_bd"),
    (Identity("barge"), "still life, xs6_25a4"),
    (Identity("long-boat"), "still life, xs7_25ac"),
    (Identity("long-barge"), "still life, xs8_25ak8"),
    (Identity("long-ship"), "still life, xs8_35ac"),
    (Identity("eater"), "still life, xs7_178c"),
    (Identity("mango"), "still life, xs8_69ic"),
    (Identity("ship-tie"), "still life, xs12_g8o653z11"),
    (Identity("blinker"), "oscillator, period 2, xp2_7"),
    (Identity("toad"), "oscillator, period 2, xp2_7e"),
    (Identity("beacon"), "oscillator, period 2, xp2_318c"),
    (Identity("clock"), "oscillator, period 2, xp2_2a54"),
    (Identity("pulsar"), "oscillator, period 3, xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"),
    (Identity("figure-eight"), "oscillator, period 8, xp8_gk2gb3z11"),
    (Identity("pentadecathlon"), "oscillator, period 15, xp15_4r4z4r4"),

    (Identity("glider"), "spaceship, period 4, c/4 diagonal, xq4_153"),
    (Identity("lightweight-spaceship"), "spaceship, period 4, c/2 orthogonal, xq4_6frc"),
    (Identity("middleweight-spaceship"), "spaceship, period 4, c/2 orthogonal, xq4_27dee6"),
    (Identity("heavyweight-spaceship"), "spaceship, period 4, c/2 orthogonal, xq4_27deee6"),
    (ShipLengths(14), "4 5 6"),
    (Fate("overweight-ship"), "nothing at 17"),
    (Displacement("escorted-ship"), "(-2, 0) in 4"),
    (Populations("escorted-ship", &[0, 1]), "57 68"),
    (IsSpaceshipWithRows("escorted-ship", 0, 9), "false"),
    (IsSpaceshipWithRows("escorted-ship", 5, 9), "false"),

    (Collisions, "33 head-on, 38 at right angles"),
    (CollisionOutcomes, "28x(nothing) 6x(1 block) 5x(4 beehive) 3x(1 blinker) 3x(3 block, 2 glider, 1 ship) \
        3x(4 blinker) 3x(6 block, 5 blinker, 2 pond) 2x(1 blinker, 1 loaf) 2x(1 glider) 2x(1 pond) 2x(2 block) \
        2x(4 block) 1x(1 beehive) 1x(1 blinker, 1 block, 1 loaf, 1 tub) 1x(1 boat) 1x(1 eater) 1x(1 loaf) \
        1x(2 beehive) 1x(4 blinker, 1 glider) 1x(6 blinker) 1x(8 blinker, 4 beehive) \
        1x(8 blinker, 4 block, 4 glider, 1 beehive, 1 ship)"),

    (Identity("gosper-gun"), "gun, period 30, gains 5 cells a period (observed, not proved)"),
    (Populations("gosper-gun", &[0, 30, 1_200_000]), "36 41 200036"),
    (Populations("block-laying-switch-engine", &[1000, 10_000, 1_200_000]), "158 1183 133403"),

    (Fate("herschel"), "24 cells at 128: 2 block, 2 glider, 1 ship"),
    (Fate("diehard"), "nothing at 130"),
    (Fate("b-heptomino"), "28 cells at 148: 3 block, 2 glider, 1 ship"),
    (Fate("thunderbird"), "46 cells at 243: 4 beehive, 4 blinker, 2 boat"),
    (Fate("two-glider-mess"), "72 cells at 530: 8 blinker, 4 block, 4 glider, 1 beehive, 1 ship"),
    (ObjectCount("switch-engine", "glider"), "842 cells at 3911 with 12 glider"),
    (Fate("acorn"), "633 cells at 5206: 41 blinker, 34 block, 30 beehive, 13 glider, 8 boat, 5 loaf, 3 ship, \
        2 barge, 2 pond, 1 mango"),
    (Fate("rabbits"), "1744 cells at 17331: 136 blinker, 109 block, 65 beehive, 40 glider, 18 boat, 18 loaf, \
        7 ship, 4 tub, 3 pond, 2 toad"),
    (ObjectCount("bunnies", "glider"), "1744 cells at 17332 with 40 glider"),
    (Fate("lidka"), "1625 cells at 29053: 135 blinker, 102 block, 57 beehive, 28 glider, 18 loaf, 15 boat, \
        6 ship, 5 pond, 2 ship-tie, 2 tub, 1 beacon, 1 long boat, 1 toad"),
    (ObjectCount("lidka-13", "glider"), "1625 cells at 29055 with 28 glider"),
    (Fate("pulsar-parent"), "48 cells at 21: 1 pulsar"),
    (Fate("two-r-pentominoes"), "224 cells at 2641: 24 block, 8 beehive, 8 blinker, 4 glider, 2 boat, 2 loaf, 2 ship"),
    (Fate("glider-and-distant-block"), "nothing at 3990"),
    (Fate("distant-gliders-that-meet"), "nothing at 2000"),
    (Fate("distant-gliders-that-miss"), "10 cells at 0: 2 glider"),
];

#[rustfmt::skip]
pub(super) const HANOI: &[(Hanoi, &str)] = &[
    (Moves(3), "1:1>3 2:1>2 1:3>2 3:1>3 1:2>1 2:2>3 1:1>3"),
    (Ruler(25), "1213121412131215121312141"),
    (AlgorithmsAgree(14), "true"),
    (Lengths { disks: 9, pegs: 3, method: Search }, "1 3 7 15 31 63 127 255 511"),
    (Length { disks: 64, pegs: 3 }, "18446744073709551615"),

    (Banned { disks: 7, method: Search }, "1457 971 647 431 287 191 127"),
    (Banned { disks: 9, method: Construct }, "13121 8747 5831 3887 2591 1727 1151 767 511"),

    (Path("21/3/", "3/21/"), "3:2>3 1:1>3 2:1>2 1:3>2 3:3>1"),
    (DistanceSums(4), "6 144 2838 53160"),

    (Unsorted { disks: 6, method: Search }, "1/1 3/5 7/28 15/200 31/1776 63/19240"),
    (Unsorted { disks: 7, method: Pinaev }, "1/1 5/7 10/45 19/332 43/3051 91/33879 187/442772"),

    (Lengths { disks: 8, pegs: 4, method: Search }, "1 3 5 9 13 17 25 33"),
    (Lengths { disks: 20, pegs: 4, method: Construct }, "1 3 5 9 13 17 25 33 41 49 65 81 97 113 129 161 193 225 257 289"),
    (Lengths { disks: 20, pegs: 5, method: Construct }, "1 3 5 7 11 15 19 23 27 31 39 47 55 63 71 79 87 95 103 111"),
    (Lengths { disks: 20, pegs: 6, method: Construct }, "1 3 5 7 9 13 17 21 25 29 33 37 41 45 49 57 65 73 81 89"),
    (Length { disks: 64, pegs: 4 }, "18433"),
    (Length { disks: 64, pegs: 5 }, "1535"),
    (Length { disks: 64, pegs: 6 }, "673"),
];

#[rustfmt::skip]
pub(super) const CLOCK: &[(Clock, &str)] = &[
    (States, "1283918464548864"),
    (ClassSizes, "2 8 8 4 8"),
    (Longest(TwentySix), "26"),
    (Longest(Fourteen), "14"),
    // The article names class C where it needs B.
    (CrossesAnd(Class::B), "every state"),
    (CrossesAnd(Class::C), "1 state in 20736"),
    (Reach("f:DL f:DR f:L f:U f:UR f:~UL b:D b:L b:R b:UL b:UR+DL b:~DL b:~DR b:~UL"), "1 state in 2"),
    (WcaReach, "every state"),
    (Scramble("UR2- DR3+ DL2- UL4- U0+ R5+ D4- L5+ ALL1- y2 U5+ R0+ D3- L1- ALL6+"),
        "[8 10 11 7 7 8 11 2 5] [1 3 4 6 0 1 7 6 1]"),
    (StatesWithin(2), "1 330 51651"),
    (MeanOptimum, "9.4"),
    (Optimum("0 0 0 1 11 1 9 4 9 6 5 7 5 2"), "12"),
    (Optimum("0 0 0 1 6 3 6 0 6 2 0 6 0 8"), "12"),
];
