-- What a site's database holds besides the tables of schema.py: its stations, and what each kind may do.
-- {doors} and {desks} are the roles that the stations' logins belong to.

CREATE ROLE {doors};
CREATE ROLE {desks};
GRANT CONNECT ON DATABASE {database} TO {doors}, {desks};
GRANT USAGE ON SCHEMA retinaid TO {doors}, {desks};

CREATE TABLE stations (
    name TEXT PRIMARY KEY, kind TEXT NOT NULL, login TEXT NOT NULL UNIQUE,
    last_heard_at DOUBLE PRECISION, revoked INTEGER NOT NULL);

-- These run with the rights of the site's owner, whose password no station keeps.

CREATE FUNCTION is_hash(TEXT, TEXT, BYTEA) RETURNS BOOLEAN
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = retinaid, pg_temp AS
'SELECT EXISTS (SELECT FROM credentials WHERE operator = $1 AND kind = $2 AND hash = $3)';

CREATE FUNCTION last_entry() RETURNS INTEGER
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = retinaid, pg_temp AS
'BEGIN RETURN (SELECT coalesce(max(number), 0) FROM audit); END';

CREATE FUNCTION revoke_station(station TEXT) RETURNS VOID
LANGUAGE plpgsql SECURITY DEFINER SET search_path = retinaid, pg_temp AS $$
DECLARE
    old stations;
BEGIN
    UPDATE stations SET revoked = 1 WHERE name = station AND revoked = 0 RETURNING * INTO old;
    IF FOUND THEN
        EXECUTE format('ALTER ROLE %I NOLOGIN', old.login);
        EXECUTE format('REVOKE %I FROM %I', {prefix} || old.kind || 's', old.login);
    END IF;
END $$;

CREATE FUNCTION add_station(station TEXT, its_kind TEXT, verifier TEXT) RETURNS TEXT
LANGUAGE plpgsql SECURITY DEFINER SET search_path = retinaid, pg_temp AS $$
DECLARE
    new_login TEXT := {prefix} || left(regexp_replace(lower(station), '[^a-z0-9]+', '_', 'g'), 30)
        || '_' || left(gen_random_uuid()::text, 8);
BEGIN
    PERFORM revoke_station(station);
    DELETE FROM stations WHERE name = station;
    EXECUTE format('CREATE ROLE %I LOGIN PASSWORD %L IN ROLE %I', new_login, verifier, {prefix} || its_kind || 's');
    -- So that the owner may end the login's sessions.
    EXECUTE format('GRANT %I TO %I', new_login, current_user);
    INSERT INTO stations VALUES (station, its_kind, new_login, NULL, 0);
    RETURN new_login;
END $$;

-- Needs no turn among the writers, since the station that is being shut out may be holding it.
CREATE FUNCTION disconnect_station(station TEXT) RETURNS BIGINT
LANGUAGE sql SECURITY DEFINER SET search_path = retinaid, pg_temp AS
'SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity JOIN stations ON login = usename WHERE name = $1';

-- No station can bring a subject's expiry forward, and so have them purged.
CREATE FUNCTION keep_last_seen() RETURNS TRIGGER LANGUAGE plpgsql AS
'BEGIN NEW.last_seen_at = OLD.last_seen_at; RETURN NEW; END';
CREATE TRIGGER keep_last_seen BEFORE UPDATE ON subjects
FOR EACH ROW WHEN (NEW.last_seen_at < OLD.last_seen_at) EXECUTE FUNCTION keep_last_seen();

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA retinaid FROM PUBLIC;

-- Every station reads templates, counts failures, remembers used photographs, suspends and adds entries.
GRANT EXECUTE ON FUNCTION is_hash, last_entry TO {doors}, {desks};
GRANT SELECT ON properties, subjects, consents, captures, projections, templates, used, suspensions, end_dates,
    erased, erased_ids, searches, operators, audit, chain, stations TO {doors}, {desks};
GRANT SELECT (operator, kind, scheme, salt, failures, retakes, locked_until),
    UPDATE (failures, locked_until) ON credentials TO {doors};
GRANT UPDATE (failures, retakes, locked_until, last_seen_at, last_match_at) ON subjects TO {doors};
GRANT INSERT ON suspensions, used, searches, audit TO {doors}, {desks};
GRANT DELETE ON used TO {doors}, {desks};
GRANT UPDATE ON searches TO {doors}, {desks};
GRANT UPDATE (number, mark) ON chain TO {doors}, {desks};
GRANT UPDATE (last_heard_at) ON stations TO {doors}, {desks};

-- A desk does the rest, but takes back no erasure and changes no entry, except to remove its detail.
GRANT EXECUTE ON FUNCTION add_station, revoke_station, disconnect_station TO {desks};
GRANT SELECT, INSERT, UPDATE, DELETE ON properties, subjects, consents, captures, images, projections, templates,
    suspensions, end_dates, undo, operators, credentials TO {desks};
GRANT SELECT, INSERT ON erased, erased_ids, removed, removals TO {desks};
GRANT UPDATE ON removals TO {desks};
GRANT UPDATE (merged_into) ON erased TO {desks};
GRANT UPDATE (detail, salt) ON audit TO {desks};

ALTER TABLE audit ENABLE ROW LEVEL SECURITY;
CREATE POLICY desk_reads ON audit FOR SELECT TO {desks} USING (TRUE);
CREATE POLICY desk_adds ON audit FOR INSERT TO {desks} WITH CHECK (number > last_entry());
CREATE POLICY desk_erases ON audit FOR UPDATE TO {desks} USING (TRUE) WITH CHECK (detail = '');
CREATE POLICY door_reads ON audit FOR SELECT TO {doors} USING (
    station = (SELECT name FROM stations WHERE login = current_user) OR number = (SELECT last_entry()));
CREATE POLICY door_adds ON audit FOR INSERT TO {doors} WITH CHECK (
    station = (SELECT name FROM stations WHERE login = current_user)
    AND number = greatest(last_entry(), (SELECT number FROM chain)) + 1
    AND action IN ('verify', 'identify', 'admit', 'suspend', 'lock', 'unlock', 'pin', 'settings', 'key',
        'station', 'sign_in', 'supervisor'));

-- The mark of the trail's end moves only onto an entry that has just been added.
ALTER TABLE chain ENABLE ROW LEVEL SECURITY;
CREATE POLICY reads ON chain FOR SELECT USING (TRUE);
CREATE POLICY advances ON chain FOR UPDATE USING (number < last_entry()) WITH CHECK (number = last_entry());

ALTER TABLE stations ENABLE ROW LEVEL SECURITY;
CREATE POLICY reads ON stations FOR SELECT USING (TRUE);
CREATE POLICY is_heard ON stations FOR UPDATE USING (login = current_user);
