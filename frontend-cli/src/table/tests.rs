use super::*;

/// The names and the numbers of the columns that hold values.
fn read_as(dialect: Dialect, text: &str) -> Result<(String, Vec<f64>), String> {
    let input = Input::new("t.csv", text).in_dialect(dialect);
    let table = Table::new(&input).map_err(|error| error.to_string())?;
    let columns =
        (0..table.width()).filter(|&at| table.content(at) == Content::Values && !table.is_index(at));
    let columns: Vec<_> = columns.collect();
    let mut numbers = Vec::new();
    let rows = table.for_each_row(|row| {
        columns.iter().try_for_each(|&column| row.number(column).map(|number| numbers.push(number)))
    });
    rows.map_err(|error| error.to_string())?;
    Ok((columns.iter().map(|&column| table.name(column)).collect::<Vec<_>>().join("/"), numbers))
}

fn read(text: &str) -> Result<(String, Vec<f64>), String> {
    read_as(Dialect::default(), text)
}

#[test]
fn saved_forms_read_alike() {
    for text in [
        "x,y\n1.5,-2\n3,4\n",
        "x;y\r\n1,5;\u{2212}2\r\n3;4\r\n",
        "x\ty\r1.5\t-2\r3\t4",
        "Bench readings\n\nx, y,\n1.5, -2,\n,,\n3, 4,\n\n",
        "sep=;\n;x;y\n;1,5;-2\n;3;4\n",
        "\"x\",\"y\"\n\"1,5\",\"-2\"\n# checked twice\n\"3\",\"4\"\n",
        "  x    y\n1.5   -2\n  3    4\n",
        "x y\n1,5 -2,0\n3,0 4,0\n",
        "x y\n# first run\n1.5 -2 # warm\n#second run today\n3 4\n",
        "x,y\n1.5,-2\n# a 5\" pipe,\"\n3,4\n",
        "```csv\nx,y\n1.5,–2\n3,4\n```\n",
        "| x | y |\n|---|--:|\n| 1.5 | -2 |\n| 3 | 4 |\n",
        "x,y\n,(V)\n1.5,-2\n3,4\nTotal:,2\n",
        "x,y\n1.5,-2\nx,y\n3,4\n",
        "# x,y\n1.5,-2\n3,4\n",
        "#x,y\n# first run\n1.5,-2\n3,4\n",
        "Sensor,A\nx,y\nV,°C\n1.5,-2\n3,4\n",
        "Part,NT-10K\nNominal,10000\nRange,0,100\nDate,2024-05-01\n\nx,y\n1.5,-2\n3,4\n",
        "Nominal,10000\nMaker,Example\nx,y\n1.5,-2\n3,4\n",
        "Gain,5\nOffset,2\nRate,9\nname,x,y\na,1.5,-2\nb,3,4\n",
        "id,x,y\n1,1.5,-2\n2,3,4\nSum,4.5,2\n",
        "name,x,y\nmin,1.5,-2\nMax,3,4\nMean,2.25,1\nStd. Dev.,1.06,4.2\nMax,3,4\n",
        "x,y,note\n1.5,-2,\"two\nlines, 1 comma\"\n3,4,a;b\n",
        "x,y,\n1.5,-2,ok\n3,4,fine\n",
        "Bench readings, May\nx,y\n1.5,-2\n3,4\n",
        "Probe A calibration\nx y\n#first run\n1.5 -2\n#run 2 warm\n3 4\n",
        "x,y,name\n1.5,-2,average\n3,4,b\n4.5,2,Total\n",
        "#,x,y\n1,1.5,-2\n2,3,4\n",
    ] {
        assert_eq!(read(text), Ok(("x/y".into(), vec![1.5, -2.0, 3.0, 4.0])), "{text:?}");
    }
    for text in ["\"1,200.5\",1'000", "1.200,5;1\u{a0}000", "1 200,5\t1 000"] {
        assert_eq!(read(text), Ok(("/".into(), vec![1200.5, 1000.0])), "{text:?}");
    }
    assert_eq!(read("Probe 3\n1,2\n3,4\n"), Ok(("/".into(), vec![1.0, 2.0, 3.0, 4.0])));
    assert_eq!(read("x,2x\n1.125,2.250\n"), Ok(("x/2x".into(), vec![1.125, 2.25])));
}

#[test]
fn only_a_column_that_counts_every_row_is_an_index() {
    let names = |text: &str| read(text).unwrap().0;
    assert_eq!(names(",x,y\n10,5,15\n11,7,18\n12,1,13\n"), "x/y");
    assert_eq!(names(",x,y\n10,5,15\n20,7,27\n35,1,36\n"), "/x/y");
    assert_eq!(names("row,col,index\n0,5,5\n1,7,15\n2,1,17\n"), "row/col/index");
    assert_eq!(names("id,y,note\n1,5,a\n2,7,b\n"), "id/y");
    let long: String = (0..1000).map(|n| format!("{n},1,2\n")).collect();
    assert_eq!(names(&format!("id,x,y\n{long}5,1,2\n")), "id/x/y");
}

#[test]
fn what_is_doubtful_is_refused_with_its_line() {
    for (text, message) in [
        ("x,y\n\n\n1,\n3,4\n5,6\n", "line 4: column `y`: the cell is blank"),
        ("1,2\r\n\r\n3,NaN\r\n", "line 3: column 2: `NaN` is not a number"),
        ("x,y\nNaN,NaN\n1,3\n2,5\n", "line 2: column `x`: `NaN` is not a number"),
        ("NaN,NaN\n1,3\n2,5\n", "line 1: column 1: `NaN` is not a number"),
        ("x,y\n-,-\n1,3\n2,5\n", "line 2: column `x`: `-` is not a number"),
        ("x,y\n1,3\n#N/A,#N/A\n2,5\n", "line 3: column `x`: `#N/A` is not a number"),
        ("x,y\nlow,high\n1,3\n2,5\n", "line 2: this row has no numbers, and line 1 looks like the header"),
        ("city,x,y\nA,n/a,n/a\nB,1,3\nC,2,5\n", "line 2: column `x`: `n/a`"),
        ("city,x,y\nA,,\nB,1,3\nC,2,5\n", "line 2: column `x`: the cell is blank"),
        ("x,y\n1,2\nlow,high\n3,4\n5,6\n", "line 3: column `x`: `low`"),
        ("x,y\n1,2\n3,4\n5,6,7\n", "line 4: this row has a cell outside the table's 2 columns"),
        ("x,y\n1,1,200\n2,2,400\n", "line 1: the header has 2 names, but the rows have 3 cells"),
        ("T  mass flow  y\n1  2  3\n2  5  7\n", "line 1: the header has 4 names, but the rows have 3"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", "line 3: this row has only 2 of 3 cells"),
        ("x;y\n1,2\n3,4\n", "line 1: this looks like a header with another separator"),
        ("x,y,note\n1,2,a\n3,4,\"max\n5,6,b\n", "line 3: a quote is left open"),
        ("x,y,note\n1,2,\"a\n3,4,b\n5,6,\"c\n7,8,d\n", "line 2: a quote is left open"),
        ("x,y\n1,\"1,234\"\n", "line 2: column `y`: `1,234` is ambiguous"),
        ("x;y\n1;800\n2;1.200\n", "line 3: column `y`: `1.200` is ambiguous"),
        ("x\ty\n1\t800\n2\t1.200\n", "line 3: column `y`: `1.200` is ambiguous"),
        ("x;y\n1,5;1.234\n", "line 2: column `y`: `1.234` has a point"),
        ("x,z,y\n1,(4),2\n2,(5),3\n", "line 2: column `z`: `(4)` is not a number"),
        ("name,x,y\na,1,2\nb,3,4\nTotal,4,9\n", "line 4: column `y`: the row is labelled `Total`"),
        ("x,y\n\nERR,ERR\n1,2\n2,4\n", "line 3: column `x`: `ERR`"),
        ("n,x,y\na,1,2\nn,u,v\n7,3,5\n8,4,9\n", "line 2: this looks like a row of data"),
        ("x,z,y\n1,4k7,2\n2,2k2,3\n", "line 2: column `z`: `4k7` is not a number"),
        ("1,5, 3,0\n2,5, 5,0\n", "line 1: commas seem both"),
        ("x,y\n", "there is no row of numbers"),
    ] {
        assert!(read(text).is_err_and(|error| error.contains(message)), "{text:?}: {:?}", read(text));
    }
}

#[test]
fn options_settle_it() {
    let header = |line| Dialect { header: Some(line), ..Dialect::default() };
    let decimal = |mark| Dialect { decimal: Some(mark), ..Dialect::default() };
    for (dialect, text, names, numbers) in [
        (header(2), "Sensor,A\nx,y\n1,2\n", "x/y", [1.0, 2.0]),
        (header(1), "x,100\n1,2\n", "x/100", [1.0, 2.0]),
        (header(0), "a,b,c\n1,2\n", "/", [1.0, 2.0]),
        (decimal(Decimal::Comma), "x;y\n800;1.200\n", "x/y", [800.0, 1200.0]),
        (decimal(Decimal::Point), "x;y\n1,200;1.200\n", "x/y", [1200.0, 1.2]),
        (Dialect { separator: Some(b':'), ..Dialect::default() }, "x:y\n1:2\n", "x/y", [1.0, 2.0]),
    ] {
        assert_eq!(read_as(dialect, text), Ok((names.into(), numbers.into())), "{text:?}");
    }
}

#[test]
fn rows_read_ahead_are_dropped_if_a_later_one_changes_them() {
    let ahead = |cell: &str, last: &str| {
        let rows = format!("a;{cell}\n").repeat(2 * layout::SAMPLE_ROWS);
        let input = Input::new("t.csv", format!("name;y\n{rows}{last}"));
        let add = |sum: &mut f64, row: &Row<'_>| row.number(1).map(|number| *sum += number);
        Table::reading_ahead(&input, |_| Ok(0.0), add).unwrap().1
    };
    assert_eq!(ahead("1.5", "b;2"), Some(1202.0));
    assert_eq!(ahead("1,5", "b;2"), Some(1202.0));
    for last in ["b;2,5", "Total;1200", "b;low"] {
        assert_eq!(ahead("1.5", last), None, "{last}");
    }
}

#[test]
fn times_are_read_with_their_zones() {
    let since = |start, end| Time::parse(end).unwrap().seconds_since(Time::parse(start).unwrap());
    assert_eq!(since("2024-02-28 23:59", "2024-03-01T00:00:00.5"), 86_460.5);
    assert_eq!(since("2024-05-01T10:00:00Z", "2024-05-01T12:01:00+02:00"), 60.0);
    assert_eq!(since("2024/05/01", "2024/05/03"), 2.0 * SECONDS_A_DAY);
    assert!(["01/02/2024", "01-02-03", "10:30", "2024-02-30"].iter().all(|cell| Time::parse(cell).is_none()));
}
