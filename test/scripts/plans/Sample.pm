# Makes a random child and parent table.  The server refuses many of the statements, such as a value
# that its type cannot hold.  Those are left out, so this needs to know none of its rules.
package Sample;

use strict;
use warnings;
use Exporter 'import';
use Session;

our @EXPORT = qw(chance pick shuffled);

sub chance { return rand() < $_[0] }
sub pick { return $_[ rand @_ ] }
sub shuffled { my @rest = @_; return map { splice @rest, rand @rest, 1 } @_ }

my @INTEGERS = qw(int2 int4 int8 quantity);
my @STRINGS = ('text', 'varchar', 'varchar(4)', 'char(4)', 'char(8)', 'code');
my @UUIDS = ('00000000-0000-0000-0000-000000000000', map { "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1$_" } 1 .. 4);

# Types that may hold the same values, and values that some of them find equal.
my %FAMILIES = (
    integers => [ [@INTEGERS], [ -1 .. 9, 40000, 3000000000 ] ],
    numbers => [
        [ @INTEGERS, qw(small_quantity oid numeric numeric price float4 float4 float8 float8) ],
        [ qw(0 -0 -1 1 1.0 1.00 2 3 4 0.1 0.25 NaN Infinity 16777217 3000000000) ]
    ],
    digits => [ [ @INTEGERS, 'numeric', @STRINGS ], [ '', ' 4', qw(0 -1 1 2 3 4 7 007 +2 3.0 05 5 x 40000) ] ],
    words => [ [ @STRINGS, 'citext' ], [ '', 'a ', ' b', 'C ', qw(0 a A b c d ab AB Absent 7 007) ] ],
    strings => [
        [
            @STRINGS, qw(name "char" citext email padded_code required_text letter letter other_letter grade),
            'text COLLATE "C"', 'varchar COLLATE "und-x-icu"', 'char(4) COLLATE any_case', ('text COLLATE any_case') x 3
        ],
        [ '', 'a ', ' b', qw(0 a A b B c d ab AB Absent 7 é É) ]
    ],
    uuids => [ [qw(uuid uuid token text varchar)], [ @UUIDS, uc $UUIDS[1], $UUIDS[2] =~ s/-//gr, '', 'x' ] ],
    moments => [
        [qw(date timestamp timestamp(0) timestamptz moment)],
        [
            qw(2024-01-01 2024-01-02 2024-01-01T05:00Z 2024-01-01T00:00Z 2024-01-02T00:00:00.4 infinity),
            qw(2024-03-10T02:30 2024-03-10T03:30 2024-11-03T01:30-04 2024-11-03T01:30-05)
        ]
    ],
    times => [ [qw(time timetz interval)], [ '1 day', '30 days', '1 mon', qw(24:00 00:00 01:00 01:00+02 02:00+03) ] ],
    addresses => [ [qw(inet cidr)], [qw(10.0.0.1 10.0.0.1/32 10.0.0.0/8 10.0.0.1/8 10.0.0.0 ::1)] ],
    bits => [ [qw(bit(3) varbit varbit(4))], [ '', qw(1 10 100 010 101 1000) ] ],
    arrays => [ [qw(int4[] int8[] numeric[] numeric[] amounts)], [ '{1,2}', '{1,NULL}', qw({} {1} {1.0} {2} [2:2]={1}) ] ],
    ranges => [ [qw(int4range numrange numrange span)], [ '[1,2)', '[1.0,2)', '[1,1]', '[1,3)', '(,)', 'empty' ] ],
    documents => [ ['jsonb'], [ qw(1 1.0 "1" null [] [1] [1.00] {"a":1} {"a":1.0}) ] ],
    composites => [ [qw(pair pair same_pair couple)], [ '(1,a)', '(1.0,a)', '(2,b)', '(3,c)', '(1,)', '(2,)', '(,)' ] ],
);
my @COMMON = qw(integers digits words words);
my @RARE = (sort(keys %FAMILIES), qw(numbers numbers strings strings strings moments));

# Some of these are what the scripts call their own variables and columns.
my @ODD_COLUMNS = ('a b', "it's", 'q"q', '50%s', '$$', 'é' x 31, qw(select total batch tids keys key dep ref saved n tid part v1));
my @ODD_TABLES = ('Or der', "o'%1", 'x$$y', 'é' x 31, 'long_' x 12, qw(user dep ref saved batch orphan));

sub try
{
    my ($self, $sql, $trait) = @_;
    return 0 if $self->{db}->error_of($sql);
    push @{ $self->{log} }, "$sql;";
    $self->{traits}{$trait} = 1 if $trait;
    return 1;
}

sub has { return $_[0]{traits}{ $_[1] } }
sub table { return "$_[0]{schema}." . identifier($_[1]) }
sub columns { my ($self, $side) = @_; return join ', ', map { identifier($_->{$side}) } @{ $self->{pairs} } }

# The plain constraint, with %s for the parent.
sub key_format
{
    my ($self) = @_;
    my ($dep, $ref) = map { $self->columns($_) =~ s/%/%%/gr } qw(dep ref);
    s/, (?!.*, )/, PERIOD / for $self->has('period') ? ($dep, $ref) : ();
    return "FOREIGN KEY ($dep) REFERENCES %s ($ref)" . ($self->has('match full') ? ' MATCH FULL' : '');
}
sub key { return sprintf $_[0]->key_format, $_[0]{parent} }

sub choose_columns
{
    my ($self, $shape, $families) = @_;
    my @names = $self->{is_odd} ? shuffled(@ODD_COLUMNS) : qw(a_id a b_id b c_id c id note);
    for (1 .. ($shape eq 'match full' ? pick(2, 3) : pick(1, 1, 1, 1, 2, 2, 3)))
    {
        my ($types, $values) = @{ $FAMILIES{ pick(@$families) } };
        my %pair = (dep => shift @names, ref => shift @names, values => $values, ref_type => pick(@$types));
        $pair{dep_type} = chance($_ > 1 || $shape ne 'plain' ? 0.5 : 0.1) ? $pair{ref_type} : pick(@$types);
        push @{ $self->{pairs} }, \%pair;
        $families = [ @COMMON, @$families ];
    }
    if ($shape eq 'period')
    {
        splice @{ $self->{pairs} }, 1;
        $self->{pairs}[0]{values} = [ 1, 2 ];
        @{ $self->{pairs}[0] }{qw(dep_type ref_type)} = (pick(@INTEGERS), pick(qw(int4 int8)));
        push @{ $self->{pairs} },
          { dep => 'during', ref => 'valid', dep_type => 'int4range', ref_type => 'int4range',
            values => [ '[1,3)', '[3,5)', '[2,4)', '[1,2)', '[4,7)', '[6,9)', 'empty' ] };
    }
    @$self{qw(id note)} = map { identifier($_) } @names[ -2, -1 ];
}

# The partitions are by hash, or by list with a default.  One has its columns in another order.
sub create_table
{
    my ($self, $name, $columns, $levels, @keys) = @_;
    my ($table, $list) = ($self->table($name), join ', ', @$columns);
    my $by = pick(@keys);
    unless ($levels && $self->try("CREATE TABLE $table ($list) PARTITION BY HASH ($by)"))
    {
        return $self->try('CREATE ' . ($self->{unlogged}{$name} ? 'UNLOGGED ' : '') . "TABLE $table ($list)");
    }
    my ($first, $second, $below) = map { $self->table(($name eq $self->{child_name} ? 'c' : 'p') . $_) } 1 .. 3;
    my $reordered = join ', ', map { s/ GENERATED \w+( DEFAULT)? AS IDENTITY/ NOT NULL/r } reverse @$columns;
    $self->try("CREATE TABLE $first ($reordered)");
    $self->try("ALTER TABLE $table ATTACH PARTITION $first FOR VALUES WITH (MODULUS 2, REMAINDER 0)");
    $self->try("CREATE TABLE $second PARTITION OF $table FOR VALUES WITH (MODULUS 2, REMAINDER 1)"
          . ($levels > 1 ? " PARTITION BY HASH ($by)" : ''));
    $self->try("CREATE TABLE $below PARTITION OF $second FOR VALUES WITH (MODULUS 1, REMAINDER 0)", 'two levels');
    $self->{partitions}{$table} = [ $first, $second, $levels > 1 ? $below : () ];
    $self->{traits}{ $name eq $self->{child_name} ? 'partitioned child' : 'partitioned parent' } = 1;
}

sub create_tables
{
    my ($self, $shape) = @_;
    my ($child, $parent) = $self->{is_odd} ? shuffled(@ODD_TABLES) : qw(child parent);
    $parent = $child if $shape eq 'self' || chance(0.04);
    @$self{qw(child_name child parent)} = ($child, $self->table($child), $self->table($parent));
    $self->{unlogged} = { map { $_ => chance(0.6) } $child, $parent } if $shape eq 'unlogged';
    $self->{traits}{unlogged} = 1 if grep { $_ } values %{ $self->{unlogged} };

    my @pairs = @{ $self->{pairs} };
    my @dep = map { identifier($_->{dep}) . " $_->{dep_type}" } @pairs;
    my @ref = map { identifier($_->{ref}) . " $_->{ref_type}" } @pairs;
    $self->{written} = [ map { identifier($_->{dep}) } @pairs ];
    if ($shape eq 'generated' || $shape eq 'virtual')
    {
        my $kind = $shape eq 'virtual' && $self->{version} >= 18 ? 'VIRTUAL' : 'STORED';
        $dep[0] = "source $pairs[0]{dep_type}, $dep[0] GENERATED ALWAYS AS (source) $kind";
        $self->{written}[0] = 'source';
        $self->{traits}{ lc $kind } = 1;
    }
    else
    {
        $_ .= ' NOT NULL' for grep { chance(0.3) } @dep;
    }
    $ref[0] .= ' GENERATED BY DEFAULT AS IDENTITY' if $pairs[0]{ref_type} =~ /\Aint\d\z/ && chance(0.4);
    $self->{has_id} = chance(0.55);
    push @dep, "$self->{note} " . pick('text', 'json', 'float8');
    push @dep, "$self->{id} int GENERATED ALWAYS AS IDENTITY" if $self->{has_id};
    push @dep, "twice text GENERATED ALWAYS AS ($self->{note}::text || '!') STORED" if $dep[@pairs] =~ /text\z/ && chance(0.4);
    push @ref, "label text NOT NULL DEFAULT 'new'" if chance(0.5);

    my $levels = sub { $shape =~ $_[0] || $shape ne 'plain' && $shape !~ /heir|unlogged/ && chance(0.15) ? pick(1, 2) : 0 };
    my @ref_keys = map { identifier($_->{ref}) } @pairs;
    my @dep_keys = ($self->{has_id} ? ($self->{id}) x 3 : (), $self->{written}[0], "($self->{note}::text)");
    $self->{traits}{self} = 1, push @dep, splice @ref if $parent eq $child;
    return 0 if @ref && !$self->create_table($parent, [ shuffled(@ref) ], $levels->('partitioned parent'), @ref_keys);
    return $self->create_table($child, [ shuffled(@dep) ], $levels->('partitioned child|partition has'), @ref ? @dep_keys : @ref_keys);
}

sub add_keys
{
    my ($self, $shape) = @_;
    my @key = map { identifier($_->{ref}) } @{ $self->{pairs} };
    my $alter = "ALTER TABLE $self->{parent} ADD";
    if ($shape eq 'no unique index' || chance(0.08))
    {
        $self->{traits}{'no unique index'} = 1;
    }
    elsif ($shape ne 'period' || !$self->try("$alter UNIQUE ($key[0], $key[1] WITHOUT OVERLAPS)", 'period'))
    {
        $self->try("$alter " . pick('PRIMARY KEY', 'UNIQUE') . ' (' . join(', ', shuffled(@key)) . ')');
    }
    $self->try("ALTER TABLE $self->{child} ADD PRIMARY KEY ($self->{id})", 'primary key') if chance(0.8);
    my $first = identifier($self->{pairs}[0]{dep});
    $self->try("ALTER TABLE $self->{child} ALTER $first SET DEFAULT " . literal(pick(0, -1, '', 1)), 'default') if chance(0.3);
    $self->try("CREATE UNIQUE INDEX ON $self->{child} ($first, $self->{id})") if chance(0.1);
    $self->try("CREATE INDEX own_index ON $self->{child} (" . $self->columns('dep') . ')') if chance(0.15);
}

sub add_rows
{
    my ($self) = @_;
    my @pairs = @{ $self->{pairs} };
    my $any_row = sub { [ map { chance($_[0]) ? 'NULL' : literal(pick(@{ $_->{values} })) } @pairs ] };
    my $insert = sub {
        my ($table, $columns, @values) = @_;
        return $self->try("INSERT INTO $table ($columns) VALUES (" . join(', ', @values) . ')');
    };
    my ($dep, $ref) = (join(', ', @{ $self->{written} }, $self->{note}), $self->columns('ref'));
    my (%seen, @parents);
    for my $row (map { $any_row->(0.05) } 1 .. 7)
    {
        next if $seen{"@$row"}++ && chance(0.9);
        push @parents, $row
          if $self->has('self') ? $insert->($self->{parent}, "$ref, $dep", @$row, @$row, 'NULL') : $insert->($self->{parent}, $ref, @$row);
    }
    my $strays = pick(0, 0, 0.3, 0.6, 0.6);
    for (1 .. 9)
    {
        my @row = @{ pick(@parents) // $any_row->(0) };
        my $other = $any_row->(0.15);
        $row[$_] = $other->[$_] for grep { chance($strays) } 0 .. $#row;
        push @row, pick("'1'", "'1'", "'0.1'", 'NULL');
        if ($self->has('self')) { $insert->($self->{child}, "$ref, $dep", @{ $any_row->(0.05) }, @row) }
        else { $insert->($self->{child}, $dep, @row) for 1 .. pick(1, 1, 2) }
    }
}

# What the user has declared already, after the rows came.
sub add_extras
{
    my ($self, $shape) = @_;
    my ($child, $parent) = @$self{qw(child parent)};
    my $part = pick(@{ $self->{partitions}{$child} // [$child] });
    my $own = sub { 'ADD CONSTRAINT own_key ' . $self->key . pick('', ' ON DELETE CASCADE', ' DEFERRABLE INITIALLY DEFERRED') };
    if ($shape eq 'not valid' || $shape eq 'match full' || $shape eq 'period' && chance(0.5))
    {
        $self->{traits}{'match full'} = $shape eq 'match full';
        $self->try("ALTER TABLE $child " . $own->() . ' NOT VALID', 'not valid') or delete $self->{traits}{'match full'};
    }
    $self->try("ALTER TABLE $child " . $own->() . ' NOT ENFORCED', $shape) if $shape eq 'not enforced';
    if ($shape eq 'partition has key' && $part ne $child)
    {
        my $add = "ALTER TABLE $part " . (chance(0.6) ? 'ADD CONSTRAINT own_key ' . $self->key . ' DEFERRABLE INITIALLY DEFERRED' : $own->());
        chance(0.7) && $self->try($add, $shape) or $self->{traits}{'not valid'} = $self->try("$add NOT VALID", $shape);
        $self->{traits}{"partitioned $shape"} = $self->has($shape) && $part =~ /2"\z/ && @{ $self->{partitions}{$child} } > 2;
    }
    $self->try("COMMENT ON CONSTRAINT own_key ON $_ IS 'Ours.'") for chance(0.5) ? ($child, $part) : ();
    if ($shape eq 'partition has index')
    {
        $self->try("CREATE INDEX part_index ON $part (" . $self->columns('dep') . ')', $shape);
        $self->try("COMMENT ON INDEX $self->{schema}.part_index IS 'Ours.'") if chance(0.5);
    }
    if ($shape eq 'heir of child' || $shape eq 'heir of parent')
    {
        my ($table, $heir) = ($shape eq 'heir of child' ? $child : $parent, $self->table('heir'));
        $self->try("CREATE TABLE $heir () INHERITS ($table)", $shape);
        $self->try("INSERT INTO $heir TABLE $table");
        $self->{traits}{'heir of parent'} = 1 if $table eq $parent && $self->has($shape);
    }
}

our @SHAPES = (
    'self', 'partitioned child', 'partitioned parent', 'partitioned child, partitioned parent',
    'partition has key', 'partition has index', 'heir of child', 'heir of parent', 'generated', 'virtual',
    'unlogged', 'no unique index', 'not valid', 'match full', 'not enforced', 'period');

# A plain shape gets rare types, and the others mostly common ones.  `log` receives the statements.
sub new
{
    my ($class, $db, $log, $shape, $has_rare_types) = @_;
    while (1)
    {
        my $self = bless { db => $db, log => $log, traits => {}, is_odd => chance(0.3) }, $class;
        $self->{version} = $db->value('SHOW server_version_num') / 10000;
        $self->{schema_name} = $self->{is_odd} ? "Sam'ple" : 'sample';
        $self->{schema} = identifier($self->{schema_name});
        @$log = ();
        $self->try("CREATE SCHEMA $self->{schema}") or die "the last case left its schema\n";
        $self->choose_columns($shape, $has_rare_types ? \@RARE : \@COMMON);
        if ($self->create_tables($shape))
        {
            $self->add_keys($shape);
            $self->add_rows;
            $self->add_extras($shape);
            $self->{traits}{composite} = @{ $self->{pairs} } > 1;
            $self->{traits}{'odd names'} = $self->{is_odd};
            return $self;
        }
        $db->rows("DROP SCHEMA $self->{schema} CASCADE");
    }
}

1;
