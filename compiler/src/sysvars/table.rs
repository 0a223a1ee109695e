//! The one table of sysvars. `Cell`'s constants, the loader, export and `docs/sysvars.md` derive from it.
//!
//! A new sysvar is one more row. Then `INSTA_UPDATE=always cargo test -p darwinjit-compiler` adds it to that page.

use super::{Sysvar, SysvarKind, Upkeep};
use crate::Cell;

macro_rules! sysvars {
    ($($constant:ident $name:literal $address:literal $kind:ident $read:literal $write:literal
       $upkeep:ident $(($words:literal))? $meaning:literal;)*) => {
        impl Cell {
            $(
                #[doc = concat!("`.", $name, "`: ", $meaning, ".")]
                pub const $constant: Cell = Cell::wrapping($address);
            )*
        }

        pub(crate) const TABLE: &[Sysvar] = &[$(Sysvar {
            name: $name,
            address: $address,
            kind: SysvarKind::$kind,
            mutation_in: $read == 1,
            mutation_out: $write == 1,
            upkeep: Upkeep::$upkeep $(($words))?,
            meaning: $meaning,
        }),*];
    };
}

// The columns are the constant, the name, the address, the kind, whether mutation may read the cell, whether it may
// write it, the upkeep and the meaning. Rows are in the order of their addresses.
sysvars! {
    UP "up" 1 Command 0 1 Consumed "thrust forward";
    DN "dn" 2 Command 0 1 Consumed "thrust backward";
    SX "sx" 3 Command 0 1 Consumed "thrust to the left";
    DX "dx" 4 Command 0 1 Consumed "thrust to the right";
    AIMDX "aimdx" 5 Command 0 1 Consumed "turn clockwise by this angle (1256 is a full turn)";
    AIMRIGHT "aimright" 5 Command 0 1 Consumed "turn clockwise by this angle (1256 is a full turn)";
    AIMSX "aimsx" 6 Command 0 1 Consumed "turn counterclockwise by this angle (1256 is a full turn)";
    AIMLEFT "aimleft" 6 Command 0 1 Consumed "turn counterclockwise by this angle (1256 is a full turn)";
    SHOOT "shoot" 7 Command 0 1 Consumed "fire: -1 take energy, -2 give energy, -3 venom, -4 waste, -6 take body, -8 sperm; a positive value writes shootval to that cell of the target";
    SHOOTVAL "shootval" 8 Command 0 1 Other("cleared only when shoot is non-zero") "power, range, amount or payload of the shot";
    ROBAGE "robage" 9 Status 1 0 Rewritten "age in cycles, at most 32000";
    MASS "mass" 10 Status 1 0 Rewritten "mass";
    MAXVEL "maxvel" 11 Status 1 0 Rewritten "the world's speed limit";
    TIMER "timer" 12 Status 1 0 Other("raised by 1 every cycle, from 32000 to -32000; random in a founder, copied to a child") "a clock that the bot may set";
    AIM "aim" 18 Status 1 0 Rewritten "heading; 0 is right, 314 up";
    SETAIM "setaim" 19 Command 0 1 Other("set to the heading every cycle, once used") "turn to this heading";
    BODGAIN "bodgain" 194 Sense 1 0 Rewritten "body gained in the last cycle";
    BODLOSS "bodloss" 195 Sense 1 0 Rewritten "body lost in the last cycle";
    VELSCALAR "velscalar" 196 Status 1 0 Rewritten "speed";
    VELSX "velsx" 197 Status 1 0 Rewritten "own velocity to the left";
    VELDX "veldx" 198 Status 1 0 Rewritten "own velocity to the right";
    VELDN "veldn" 199 Status 1 0 Rewritten "own velocity backward";
    VELUP "velup" 200 Status 1 0 Rewritten "own velocity forward";
    VEL "vel" 200 Status 1 0 Rewritten "own velocity forward";
    HIT "hit" 201 Sense 1 0 FromContact "1 after touching something";
    SHFLAV "shflav" 202 Sense 1 0 FromShot "type of the shot that hit";
    PAIN "pain" 203 Sense 1 0 Rewritten "energy lost in the last cycle";
    PLEAS "pleas" 204 Sense 1 0 Rewritten "energy gained in the last cycle";
    HITUP "hitup" 205 Sense 1 0 FromContact "1 if touched in front";
    HITDN "hitdn" 206 Sense 1 0 FromContact "1 if touched from behind";
    HITDX "hitdx" 207 Sense 1 0 FromContact "1 if touched on the right";
    HITSX "hitsx" 208 Sense 1 0 FromContact "1 if touched on the left";
    SHANG "shang" 209 Sense 1 0 FromShot "direction the shot came from";
    SHUP "shup" 210 Sense 1 0 FromShot "type of a shot that hit in front";
    SHDN "shdn" 211 Sense 1 0 FromShot "type of a shot that hit from behind";
    SHDX "shdx" 212 Sense 1 0 FromShot "type of a shot that hit on the right";
    SHSX "shsx" 213 Sense 1 0 FromShot "type of a shot that hit on the left";
    EDGE "edge" 214 Sense 1 0 FromContact "1 when touching a wall; an edge that wraps does not count";
    FIXED "fixed" 215 Status 1 0 Rewritten "1 while anchored";
    FIXPOS "fixpos" 216 Setting 0 1 Other("set to 1 in a founder of an anchored species and in the child of an anchored parent, then never touched") "above 0 anchors the bot; otherwise it is free";
    DEPTH "depth" 217 Status 1 0 Rewritten "y position, scaled to fit 32000";
    YPOS "ypos" 217 Status 1 0 Rewritten "y position, scaled to fit 32000";
    DAYTIME "daytime" 218 Sense 1 0 Rewritten "1 in daylight";
    XPOS "xpos" 219 Status 1 0 Rewritten "x position, scaled to fit 32000";
    KILLS "kills" 220 Status 1 0 Other("written on each kill") "bots killed, at most 32000";
    HITANG "hitang" 221 Free 0 0 Untouched "has a name but no function";
    REPRO "repro" 300 Command 0 1 Other("cleared only when an asexual birth succeeds") "divide, giving the child this percentage";
    MREPRO "mrepro" 301 Command 0 1 Other("cleared only when an asexual birth succeeds") "as repro, with raised mutation rates";
    SEXREPRO "sexrepro" 302 Command 0 1 Other("cleared only when a sexual birth succeeds") "reproduce with stored sperm, giving the child this percentage";
    FERTILIZED "fertilized" 303 Status 1 0 Other("set by a sperm shot, then counts down; cleared by a sexual birth") "cycles for which the stored sperm stays usable";
    NRG "nrg" 310 Status 1 0 Rewritten "energy";
    BODY "body" 311 Status 1 0 Rewritten "body";
    FDBODY "fdbody" 312 Command 0 1 Consumed "gain this much energy (up to 100) from body; negative does nothing";
    STRBODY "strbody" 313 Command 0 1 Consumed "turn this much energy (up to 100) into body; negative does nothing";
    SETBOY "setboy" 314 Command 0 1 Consumed "change buoyancy by this many 32000ths";
    RDBOY "rdboy" 315 Status 1 0 Other("written only when setboy is non-zero") "buoyancy, 0 to 32000";
    TIE "tie" 330 Command 0 1 Consumed "tie to the bot in sight, under this tie number";
    STIFFTIE "stifftie" 331 Command 0 1 Other("cleared every cycle while the bot has ties and tienum or tiepres is non-zero") "stiffness of the selected hardened tie, 1 to 100";
    MKVIRUS "mkvirus" 335 Command 0 1 Other("cleared when the virus is fired") "build a virus from this gene";
    DNALEN "dnalen" 336 Status 1 0 Rewritten "genome length, the end token included";
    VTIMER "vtimer" 337 Status 1 0 Rewritten "countdown of the virus being built; 1 is ready";
    VSHOOT "vshoot" 338 Command 0 1 Other("cleared when the virus is fired") "fire the finished virus with this power";
    GENES "genes" 339 Status 1 0 Rewritten "number of genes";
    DELGENE "delgene" 340 Command 0 1 Other("cleared when positive, once used") "delete this gene; shots, venom and poison cannot write here";
    THISGENE "thisgene" 341 Status 1 0 Other("written by every flow marker while the DNA runs") "number of the current gene";
    SUN "sun" 400 Sense 1 0 Rewritten "1 when facing up (heading between 1.39 and 1.75 radians)";
    TOTALBOTS "totalbots" 401 Sense 1 0 Rewritten "bots in the world";
    TOTALMYSPECIES "totalmyspecies" 402 Sense 1 0 Rewritten "bots of this species";
    TOUT1 "tout1" 410 Setting 0 1 Untouched "shown to tied partners as tin1";
    TOUT2 "tout2" 411 Setting 0 1 Untouched "shown to tied partners as tin2";
    TOUT3 "tout3" 412 Setting 0 1 Untouched "shown to tied partners as tin3";
    TOUT4 "tout4" 413 Setting 0 1 Untouched "shown to tied partners as tin4";
    TOUT5 "tout5" 414 Setting 0 1 Untouched "shown to tied partners as tin5";
    TOUT6 "tout6" 415 Setting 0 1 Untouched "shown to tied partners as tin6";
    TOUT7 "tout7" 416 Setting 0 1 Untouched "shown to tied partners as tin7";
    TOUT8 "tout8" 417 Setting 0 1 Untouched "shown to tied partners as tin8";
    TOUT9 "tout9" 418 Setting 0 1 Untouched "shown to tied partners as tin9";
    TOUT10 "tout10" 419 Setting 0 1 Untouched "shown to tied partners as tin10";
    TIN1 "tin1" 420 Sense 1 0 FromTie "partner's tout1";
    TIN2 "tin2" 421 Sense 1 0 FromTie "partner's tout2";
    TIN3 "tin3" 422 Sense 1 0 FromTie "partner's tout3";
    TIN4 "tin4" 423 Sense 1 0 FromTie "partner's tout4";
    TIN5 "tin5" 424 Sense 1 0 FromTie "partner's tout5";
    TIN6 "tin6" 425 Sense 1 0 FromTie "partner's tout6";
    TIN7 "tin7" 426 Sense 1 0 FromTie "partner's tout7";
    TIN8 "tin8" 427 Sense 1 0 FromTie "partner's tout8";
    TIN9 "tin9" 428 Sense 1 0 FromTie "partner's tout9";
    TIN10 "tin10" 429 Sense 1 0 FromTie "partner's tout10";
    TREFBODY "trefbody" 437 Sense 1 0 FromTie "partner's body";
    TREFXPOS "trefxpos" 438 Sense 1 0 FromTie "partner's xpos";
    TREFYPOS "trefypos" 439 Sense 1 0 FromTie "partner's ypos";
    TREFVELMYSX "trefvelmysx" 440 Sense 1 0 FromTie "partner's velocity to the left, relative to this bot and in its frame";
    TREFVELMYDX "trefvelmydx" 441 Sense 1 0 FromTie "partner's velocity to the right, relative to this bot and in its frame";
    TREFVELMYDN "trefvelmydn" 442 Sense 1 0 FromTie "partner's velocity backward, relative to this bot and in its frame";
    TREFVELMYUP "trefvelmyup" 443 Sense 1 0 FromTie "partner's velocity forward, relative to this bot and in its frame";
    TREFVELSCALAR "trefvelscalar" 444 Sense 1 0 FromTie "partner's speed";
    TREFVELYOURSX "trefvelyoursx" 445 Sense 1 0 FromTie "partner's velocity to the left, in the partner's frame";
    TREFVELYOURDX "trefvelyourdx" 446 Sense 1 0 FromTie "partner's velocity to the right, in the partner's frame";
    TREFVELYOURDN "trefvelyourdn" 447 Sense 1 0 FromTie "partner's velocity backward, in the partner's frame";
    TREFVELYOURUP "trefvelyourup" 448 Sense 1 0 FromTie "partner's velocity forward, in the partner's frame";
    TREFSHELL "trefshell" 449 Sense 1 0 FromTie "partner's shell";
    TIEANG "tieang" 450 Sense 1 0 Rewritten "clockwise angle from the heading to the tie numbered tiepres; 0 without one";
    TIELEN "tielen" 451 Sense 1 0 Rewritten "gap to the partner on the tie numbered tiepres; 0 without one";
    TIELOC "tieloc" 452 Command 0 1 Other("cleared after a write through a tie; when negative, cleared while the bot has ties and tienum or tiepres is non-zero") "1 to 1000: the partner's cell that receives tieval; -1 energy, -3 venom, -4 waste, -6 body transfer";
    TIEVAL "tieval" 453 Command 0 1 Other("cleared together with tieloc") "value or amount sent through the tie";
    TIEPRES "tiepres" 454 Status 1 0 Other("written when a tie forms or breaks") "number of the newest tie; 0 without ties";
    TIENUM "tienum" 455 Command 0 1 Other("cleared every cycle while the bot has ties") "selects a tie by number; 0 means tiepres";
    TREFUP "trefup" 456 Sense 1 0 FromTie "partner's signature count myup";
    TREFDN "trefdn" 457 Sense 1 0 FromTie "partner's signature count mydn";
    TREFSX "trefsx" 458 Sense 1 0 FromTie "partner's signature count mysx";
    TREFDX "trefdx" 459 Sense 1 0 FromTie "partner's signature count mydx";
    TREFAIMDX "trefaimdx" 460 Sense 1 0 FromTie "partner's signature count myaimdx";
    TREFAIMSX "trefaimsx" 461 Sense 1 0 FromTie "partner's signature count myaimsx";
    TREFSHOOT "trefshoot" 462 Sense 1 0 FromTie "partner's signature count myshoot";
    TREFEYE "trefeye" 463 Sense 1 0 FromTie "partner's signature count myeye";
    TREFNRG "trefnrg" 464 Sense 1 0 FromTie "partner's energy";
    TREFAGE "trefage" 465 Sense 1 0 FromTie "partner's age plus 1";
    NUMTIES "numties" 466 Status 1 0 Rewritten "number of ties";
    DELTIE "deltie" 467 Command 0 1 Other("cleared once used, while the bot has ties") "cut the ties with this number";
    FIXANG "fixang" 468 Command 0 1 Other("set to 32000 in a child, and every cycle while the bot has ties and tienum or tiepres is non-zero") "hold the selected hardened tie at this angle; negative frees it; 32000 is no order";
    FIXLEN "fixlen" 469 Command 0 1 Other("cleared every cycle while the bot has ties and tienum or tiepres is non-zero") "rest length of the selected hardened tie";
    MULTI "multi" 470 Status 1 0 Other("set when a tie hardens; cleared when no tie is left") "1 in a multicellular body";
    READTIE "readtie" 471 Setting 0 1 Untouched "number of the tie that feeds the tref and tin cells; 0 means tiepres";
    MEMVAL "memval" 473 Sense 1 0 FromSight "the seen bot's cell at address memloc";
    MEMLOC "memloc" 474 Setting 0 1 Untouched "address to read in the seen bot";
    TMEMVAL "tmemval" 475 Sense 1 0 FromTieCell "partner's cell at address tmemloc";
    TMEMLOC "tmemloc" 476 Setting 0 1 Untouched "address to read in the tied partner";
    REFFIXED "reffixed" 477 Sense 1 0 FromSight "1 if the seen object is anchored";
    TREFFIXED "treffixed" 478 Sense 1 0 FromTie "partner's anchoring, 1 or 0";
    TREFAIM "trefaim" 479 Sense 1 0 FromTie "partner's heading";
    TIEANG1 "tieang1" 480 Command 1 1 TieShape "angle of the bot's tie in slot 1; also readable";
    TIEANG2 "tieang2" 481 Command 1 1 TieShape "angle of the bot's tie in slot 2; also readable";
    TIEANG3 "tieang3" 482 Command 1 1 TieShape "angle of the bot's tie in slot 3; also readable";
    TIEANG4 "tieang4" 483 Command 1 1 TieShape "angle of the bot's tie in slot 4; also readable";
    TIELEN1 "tielen1" 484 Command 1 1 TieShape "length of the bot's tie in slot 1; also readable";
    TIELEN2 "tielen2" 485 Command 1 1 TieShape "length of the bot's tie in slot 2; also readable";
    TIELEN3 "tielen3" 486 Command 1 1 TieShape "length of the bot's tie in slot 3; also readable";
    TIELEN4 "tielen4" 487 Command 1 1 TieShape "length of the bot's tie in slot 4; also readable";
    EYE1 "eye1" 501 Sense 1 0 Rewritten "nearness of the closest thing in eye 1; 0 is nothing (eye1 is leftmost, eye5 looks ahead)";
    EYE2 "eye2" 502 Sense 1 0 Rewritten "nearness of the closest thing in eye 2; 0 is nothing (eye1 is leftmost, eye5 looks ahead)";
    EYE3 "eye3" 503 Sense 1 0 Rewritten "nearness of the closest thing in eye 3; 0 is nothing (eye1 is leftmost, eye5 looks ahead)";
    EYE4 "eye4" 504 Sense 1 0 Rewritten "nearness of the closest thing in eye 4; 0 is nothing (eye1 is leftmost, eye5 looks ahead)";
    EYE5 "eye5" 505 Sense 1 0 Rewritten "nearness of the closest thing in eye 5; 0 is nothing (eye1 is leftmost, eye5 looks ahead)";
    EYE6 "eye6" 506 Sense 1 0 Rewritten "nearness of the closest thing in eye 6; 0 is nothing (eye1 is leftmost, eye5 looks ahead)";
    EYE7 "eye7" 507 Sense 1 0 Rewritten "nearness of the closest thing in eye 7; 0 is nothing (eye1 is leftmost, eye5 looks ahead)";
    EYE8 "eye8" 508 Sense 1 0 Rewritten "nearness of the closest thing in eye 8; 0 is nothing (eye1 is leftmost, eye5 looks ahead)";
    EYE9 "eye9" 509 Sense 1 0 Rewritten "nearness of the closest thing in eye 9; 0 is nothing (eye1 is leftmost, eye5 looks ahead)";
    EYEF "eyef" 510 Sense 1 0 Rewritten "value of the focus eye";
    FOCUSEYE "focuseye" 511 Setting 0 1 Untouched "focus eye: 0 is eye5, -4 eye1, 4 eye9";
    EYE1DIR "eye1dir" 521 Setting 0 1 Untouched "angle added to the direction of eye 1";
    EYE2DIR "eye2dir" 522 Setting 0 1 Untouched "angle added to the direction of eye 2";
    EYE3DIR "eye3dir" 523 Setting 0 1 Untouched "angle added to the direction of eye 3";
    EYE4DIR "eye4dir" 524 Setting 0 1 Untouched "angle added to the direction of eye 4";
    EYE5DIR "eye5dir" 525 Setting 0 1 Untouched "angle added to the direction of eye 5";
    EYE6DIR "eye6dir" 526 Setting 0 1 Untouched "angle added to the direction of eye 6";
    EYE7DIR "eye7dir" 527 Setting 0 1 Untouched "angle added to the direction of eye 7";
    EYE8DIR "eye8dir" 528 Setting 0 1 Untouched "angle added to the direction of eye 8";
    EYE9DIR "eye9dir" 529 Setting 0 1 Untouched "angle added to the direction of eye 9";
    EYE1WIDTH "eye1width" 531 Setting 0 1 Untouched "angle added to the width of eye 1; wider sees less far";
    EYE2WIDTH "eye2width" 532 Setting 0 1 Untouched "angle added to the width of eye 2; wider sees less far";
    EYE3WIDTH "eye3width" 533 Setting 0 1 Untouched "angle added to the width of eye 3; wider sees less far";
    EYE4WIDTH "eye4width" 534 Setting 0 1 Untouched "angle added to the width of eye 4; wider sees less far";
    EYE5WIDTH "eye5width" 535 Setting 0 1 Untouched "angle added to the width of eye 5; wider sees less far";
    EYE6WIDTH "eye6width" 536 Setting 0 1 Untouched "angle added to the width of eye 6; wider sees less far";
    EYE7WIDTH "eye7width" 537 Setting 0 1 Untouched "angle added to the width of eye 7; wider sees less far";
    EYE8WIDTH "eye8width" 538 Setting 0 1 Untouched "angle added to the width of eye 8; wider sees less far";
    EYE9WIDTH "eye9width" 539 Setting 0 1 Untouched "angle added to the width of eye 9; wider sees less far";
    REFTYPE "reftype" 685 Sense 1 0 FromSight "0 for a bot, 1 for an obstacle";
    REFMULTI "refmulti" 686 Sense 1 0 FromSight "1 if the seen bot is multicellular";
    REFSHELL "refshell" 687 Sense 1 0 FromSight "the seen bot's shell";
    REFBODY "refbody" 688 Sense 1 0 FromSight "the seen bot's body";
    REFXPOS "refxpos" 689 Sense 1 0 FromSight "the seen bot's xpos";
    REFYPOS "refypos" 690 Sense 1 0 FromSight "the seen bot's ypos";
    REFVELSCALAR "refvelscalar" 695 Sense 1 0 FromSight "speed of the seen object relative to this bot";
    REFVELSX "refvelsx" 696 Sense 1 0 FromSight "velocity of the seen object to the left, relative to this bot and in its frame";
    REFVELDX "refveldx" 697 Sense 1 0 FromSight "velocity of the seen object to the right, relative to this bot and in its frame";
    REFVELDN "refveldn" 698 Sense 1 0 FromSight "velocity of the seen object backward, relative to this bot and in its frame";
    REFVEL "refvel" 699 Sense 1 0 FromSight "velocity of the seen object forward, relative to this bot and in its frame";
    REFVELUP "refvelup" 699 Sense 1 0 FromSight "velocity of the seen object forward, relative to this bot and in its frame";
    REFUP "refup" 701 Sense 1 0 FromSight "the seen bot's signature count myup";
    REFDN "refdn" 702 Sense 1 0 FromSight "the seen bot's signature count mydn";
    REFSX "refsx" 703 Sense 1 0 FromSight "the seen bot's signature count mysx";
    REFDX "refdx" 704 Sense 1 0 FromSight "the seen bot's signature count mydx";
    REFAIMDX "refaimdx" 705 Sense 1 0 FromSight "the seen bot's signature count myaimdx";
    REFAIMSX "refaimsx" 706 Sense 1 0 FromSight "the seen bot's signature count myaimsx";
    REFSHOOT "refshoot" 707 Sense 1 0 FromSight "the seen bot's signature count myshoot";
    REFEYE "refeye" 708 Sense 1 0 FromSight "the seen bot's signature count myeye";
    REFNRG "refnrg" 709 Sense 1 0 FromSight "the seen bot's energy";
    REFAGE "refage" 710 Sense 1 0 FromSight "the seen bot's age";
    REFAIM "refaim" 711 Sense 1 0 FromSight "the seen bot's heading";
    REFTIE "reftie" 712 Sense 1 0 FromSight "the seen bot's signature count myties";
    REFPOISON "refpoison" 713 Sense 1 0 FromSight "the seen bot's poison";
    REFVENOM "refvenom" 714 Sense 1 0 FromSight "the seen bot's venom";
    REFKILLS "refkills" 715 Sense 1 0 FromSight "the seen bot's kills";
    MYUP "myup" 721 Status 1 0 FromGenome "signature: stores to up in the genome";
    MYDN "mydn" 722 Status 1 0 FromGenome "signature: stores to dn in the genome";
    MYSX "mysx" 723 Status 1 0 FromGenome "signature: stores to sx in the genome";
    MYDX "mydx" 724 Status 1 0 FromGenome "signature: stores to dx in the genome";
    MYAIMDX "myaimdx" 725 Status 1 0 FromGenome "signature: stores to aimdx in the genome";
    MYAIMSX "myaimsx" 726 Status 1 0 FromGenome "signature: stores to aimsx in the genome";
    MYSHOOT "myshoot" 727 Status 1 0 FromGenome "signature: stores to shoot in the genome";
    MYEYE "myeye" 728 Status 1 0 FromGenome "signature: reads of eye1 to eye9 in the genome";
    MYTIES "myties" 729 Status 1 0 FromGenome "signature: mentions of the address of tie in the genome";
    MYPOISON "mypoison" 730 Status 1 0 FromGenome "signature: stores to mkpoison in the genome";
    MYVENOM "myvenom" 731 Status 1 0 FromGenome "signature: stores to mkvenom in the genome";
    OUT1 "out1" 800 Setting 0 1 Untouched "shown to onlookers as in1";
    OUT2 "out2" 801 Setting 0 1 Untouched "shown to onlookers as in2";
    OUT3 "out3" 802 Setting 0 1 Untouched "shown to onlookers as in3";
    OUT4 "out4" 803 Setting 0 1 Untouched "shown to onlookers as in4";
    OUT5 "out5" 804 Setting 0 1 Untouched "shown to onlookers as in5";
    OUT6 "out6" 805 Setting 0 1 Untouched "shown to onlookers as in6";
    OUT7 "out7" 806 Setting 0 1 Untouched "shown to onlookers as in7";
    OUT8 "out8" 807 Setting 0 1 Untouched "shown to onlookers as in8";
    OUT9 "out9" 808 Setting 0 1 Untouched "shown to onlookers as in9";
    OUT10 "out10" 809 Setting 0 1 Untouched "shown to onlookers as in10";
    IN1 "in1" 810 Sense 1 0 FromSight "the seen bot's out1";
    IN2 "in2" 811 Sense 1 0 FromSight "the seen bot's out2";
    IN3 "in3" 812 Sense 1 0 FromSight "the seen bot's out3";
    IN4 "in4" 813 Sense 1 0 FromSight "the seen bot's out4";
    IN5 "in5" 814 Sense 1 0 FromSight "the seen bot's out5";
    IN6 "in6" 815 Sense 1 0 FromSight "the seen bot's out6";
    IN7 "in7" 816 Sense 1 0 FromSight "the seen bot's out7";
    IN8 "in8" 817 Sense 1 0 FromSight "the seen bot's out8";
    IN9 "in9" 818 Sense 1 0 FromSight "the seen bot's out9";
    IN10 "in10" 819 Sense 1 0 FromSight "the seen bot's out10";
    MKSLIME "mkslime" 820 Command 0 1 Made "make this much slime, up to 200 a cycle; negative removes it";
    SLIME "slime" 821 Status 1 0 Rewritten "slime held";
    MKSHELL "mkshell" 822 Command 0 1 Made "make this much shell, up to 100 a cycle; negative removes it";
    SHELL "shell" 823 Status 1 0 Other("written when the amount changes") "shell held";
    STRVENOM "strvenom" 824 Command 0 1 Made "make this much venom, up to 100 a cycle; negative removes it";
    MKVENOM "mkvenom" 824 Command 0 1 Made "make this much venom, up to 100 a cycle; negative removes it";
    VENOM "venom" 825 Status 1 0 Other("written when the amount changes") "venom held";
    STRPOISON "strpoison" 826 Command 0 1 Made "make this much poison, up to 100 a cycle; negative removes it";
    MKPOISON "mkpoison" 826 Command 0 1 Made "make this much poison, up to 100 a cycle; negative removes it";
    POISON "poison" 827 Status 1 0 Rewritten "poison held";
    WASTE "waste" 828 Status 1 0 Rewritten "waste held";
    PWASTE "pwaste" 829 Status 1 0 Rewritten "permanent waste held";
    SHARENRG "sharenrg" 830 Command 0 1 Consumed "percentage of the joint energy that this bot keeps, in a multicellular body";
    SHAREWASTE "sharewaste" 831 Command 0 1 Consumed "percentage of the joint waste that this bot keeps, in a multicellular body";
    SHARESHELL "shareshell" 832 Command 0 1 Consumed "percentage of the joint shell that this bot keeps, in a multicellular body";
    SHARESLIME "shareslime" 833 Command 0 1 Consumed "percentage of the joint slime that this bot keeps, in a multicellular body";
    PLOC "ploc" 834 Setting 0 1 Untouched "the victim's cell that this bot's poison overwrites";
    VLOC "vloc" 835 Setting 0 1 Untouched "the victim's cell that this bot's venom overwrites";
    VENVAL "venval" 836 Setting 0 1 Untouched "the value that this bot's venom writes";
    PARALYZED "paralyzed" 837 Status 1 0 Rewritten "cycles of venom effect left";
    POISONED "poisoned" 838 Status 1 0 Rewritten "cycles of poison effect left";
    PVAL "pval" 839 Setting 0 1 Untouched "the value that this bot's poison writes";
    BACKSHOT "backshot" 900 Command 0 1 Other("cleared when a shot is fired or the bot tries to make a virus") "non-zero fires backward";
    AIMSHOOT "aimshoot" 901 Command 0 1 Other("cleared when a shot is fired or the bot tries to make a virus") "fire at this angle clockwise from the heading";
    CHLR "chlr" 920 Status 1 0 Rewritten "chloroplasts held";
    MKCHLR "mkchlr" 921 Command 0 1 Other("cleared when mkchlr or rmchlr is positive") "make this many chloroplasts; negative does nothing";
    RMCHLR "rmchlr" 922 Command 0 1 Other("cleared when mkchlr or rmchlr is positive") "discard this many chloroplasts; negative does nothing";
    LIGHT "light" 923 Sense 1 0 Rewritten "light not shaded by bots, 0 to 32000";
    AVAILABILITY "availability" 923 Sense 1 0 Rewritten "light not shaded by bots, 0 to 32000";
    SHARECHLR "sharechlr" 924 Command 0 1 Consumed "percentage of the joint chloroplasts that this bot keeps, in a multicellular body";
}
