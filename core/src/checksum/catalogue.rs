//! The CRCs that have names, from the `crc-catalog` crate.

use core::fmt::{self, Write};

use super::family::Offer;
use super::{Crc, Rule, Solver};
use crate::search::Cost;

/// With more samples than this, solving is quicker than trying each entry, and finds the same.
const MOST_SAMPLES: usize = 8;
/// Past this many bytes, trying each entry is the quicker.
const LONG_MESSAGE: usize = 256;

macro_rules! catalogue {
    ($($name:ident)*) => {
        /// Each CRC of up to 64 bits with the crate's name for it, by width.
        pub(super) static ALL: &[(Crc, &str)] = &[$({
            let crc_catalog::Algorithm { width, poly, init, refin, refout, xorout, .. } = crc_catalog::$name;
            let (width, poly, init, xor_out) = (width as u32, poly as u64, init as u64, xorout as u64);
            let (element_bits, last_bits) = (8, None);
            let crc = Crc { width, poly, init, reflect_in: refin, reflect_out: refout, xor_out, element_bits, last_bits };
            (crc, stringify!($name))
        }),*];
    };
}

catalogue! {
    CRC_3_GSM CRC_3_ROHC CRC_4_G_704 CRC_4_INTERLAKEN CRC_5_EPC_C1G2 CRC_5_G_704 CRC_5_USB CRC_6_CDMA2000_A
    CRC_6_CDMA2000_B CRC_6_DARC CRC_6_G_704 CRC_6_GSM CRC_7_MMC CRC_7_ROHC CRC_7_UMTS CRC_8_AUTOSAR
    CRC_8_BLUETOOTH CRC_8_CDMA2000 CRC_8_DARC CRC_8_DVB_S2 CRC_8_GSM_A CRC_8_GSM_B CRC_8_HITAG
    CRC_8_I_432_1 CRC_8_I_CODE CRC_8_LTE CRC_8_MAXIM_DOW CRC_8_MIFARE_MAD CRC_8_NRSC_5 CRC_8_OPENSAFETY
    CRC_8_ROHC CRC_8_SAE_J1850 CRC_8_SMBUS CRC_8_TECH_3250 CRC_8_WCDMA CRC_10_ATM CRC_10_CDMA2000
    CRC_10_GSM CRC_11_FLEXRAY CRC_11_UMTS CRC_12_CDMA2000 CRC_12_DECT CRC_12_GSM CRC_12_UMTS CRC_13_BBC
    CRC_14_DARC CRC_14_GSM CRC_15_CAN CRC_15_MPT1327 CRC_16_ARC CRC_16_CDMA2000 CRC_16_CMS CRC_16_DDS_110
    CRC_16_DECT_R CRC_16_DECT_X CRC_16_DNP CRC_16_EN_13757 CRC_16_GENIBUS CRC_16_GSM CRC_16_IBM_3740
    CRC_16_IBM_SDLC CRC_16_ISO_IEC_14443_3_A CRC_16_KERMIT CRC_16_LJ1200 CRC_16_M17 CRC_16_MAXIM_DOW
    CRC_16_MCRF4XX CRC_16_MODBUS CRC_16_NRSC_5 CRC_16_OPENSAFETY_A CRC_16_OPENSAFETY_B CRC_16_PROFIBUS
    CRC_16_RIELLO CRC_16_SPI_FUJITSU CRC_16_T10_DIF CRC_16_TELEDISK CRC_16_TMS37157 CRC_16_UMTS CRC_16_USB
    CRC_16_XMODEM CRC_17_CAN_FD CRC_21_CAN_FD CRC_24_BLE CRC_24_FLEXRAY_A CRC_24_FLEXRAY_B
    CRC_24_INTERLAKEN CRC_24_LTE_A CRC_24_LTE_B CRC_24_OPENPGP CRC_24_OS_9 CRC_30_CDMA CRC_31_PHILIPS
    CRC_32_AIXM CRC_32_AUTOSAR CRC_32_BASE91_D CRC_32_BZIP2 CRC_32_CD_ROM_EDC CRC_32_CKSUM CRC_32_ISCSI
    CRC_32_ISO_HDLC CRC_32_JAMCRC CRC_32_MEF CRC_32_MPEG_2 CRC_32_XFER CRC_40_GSM CRC_64_ECMA_182
    CRC_64_GO_ISO CRC_64_MS CRC_64_NVME CRC_64_REDIS CRC_64_WE CRC_64_XZ
}

fn of_width(width: u32) -> &'static [(Crc, &'static str)] {
    &ALL[ALL.partition_point(|entry| entry.0.width < width)
        ..ALL.partition_point(|entry| entry.0.width <= width)]
}

/// `entry` on elements like those of `crc`.
fn read_like(entry: Crc, crc: &Crc) -> Crc {
    Crc { element_bits: crc.element_bits, last_bits: crc.last_bits, ..entry }
}

pub(super) fn name(crc: &Crc) -> Option<Name> {
    of_width(crc.width).iter().find(|entry| read_like(entry.0, crc) == *crc).map(|entry| Name(entry.1))
}

/// The starts that go with the polynomial of `crc`.
pub(super) fn starts(crc: &Crc) -> impl Iterator<Item = u64> {
    let alike = |entry: &&(Crc, _)| (entry.0.poly, entry.0.reflect_in) == (crc.poly, crc.reflect_in);
    of_width(crc.width).iter().filter(alike).map(|entry| entry.0.init)
}

/// The bits that it takes to state `crc` by way of the catalogue, if its `constants` take so many by themselves.
pub(super) fn cost(crc: &Crc, constants: Cost) -> Cost {
    let entries = of_width(crc.width);
    let choice = entries.len().next_power_of_two().ilog2();
    match name(crc) {
        Some(_) => choice,
        None if entries.iter().any(|entry| entry.0.poly == crc.poly) => choice + 2 + constants,
        None => Cost::MAX,
    }
}

pub(super) fn solve(Solver { samples, meter, .. }: &mut Solver<'_>, offer: Offer<'_>) {
    if samples.all.len() > MOST_SAMPLES && samples.all[0].message.len() < LONG_MESSAGE {
        return;
    }
    for &(entry, _) in of_width(samples.width) {
        let crc = Crc { element_bits: samples.element_bits, ..entry };
        offer(Rule::Crc(crc), meter);
        if samples.last_bits.is_some() {
            offer(Rule::Crc(Crc { last_bits: samples.last_bits, ..crc }), meter);
        }
    }
}

/// `CRC_16_IBM_3740`, which displays as `CRC-16/IBM-3740`.
pub(super) struct Name(&'static str);

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, part) in self.0.split('_').enumerate() {
            if at > 0 {
                f.write_char(if at == 2 { '/' } else { '-' })?;
            }
            f.write_str(part)?;
        }
        Ok(())
    }
}
