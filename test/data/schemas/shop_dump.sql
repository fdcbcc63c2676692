--
-- PostgreSQL database dump
--

\restrict e97TplRPxt3NLEgefb88zq02a0qY2COhGclWJYuGB3RaBgppNZPLluHJKD0mVJD

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: billing; Type: SCHEMA; Schema: -; Owner: owner
--

CREATE SCHEMA billing;


ALTER SCHEMA billing OWNER TO owner;

--
-- Name: citext; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS citext WITH SCHEMA public;


--
-- Name: EXTENSION citext; Type: COMMENT; Schema: -; Owner: 
--

COMMENT ON EXTENSION citext IS 'data type for case-insensitive character strings';


--
-- Name: cents; Type: DOMAIN; Schema: public; Owner: owner
--

CREATE DOMAIN public.cents AS bigint DEFAULT 0
	CONSTRAINT cents_check CHECK ((VALUE >= 0));


ALTER DOMAIN public.cents OWNER TO owner;

--
-- Name: mood; Type: TYPE; Schema: public; Owner: owner
--

CREATE TYPE public.mood AS ENUM (
    'new',
    'paid'
);


ALTER TYPE public.mood OWNER TO owner;

--
-- Name: touch(); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.touch() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN NEW.name := 'a;b'; RETURN NEW; END $$;


ALTER FUNCTION public.touch() OWNER TO owner;

--
-- Name: twice(integer); Type: FUNCTION; Schema: public; Owner: owner
--

CREATE FUNCTION public.twice(n integer) RETURNS integer
    LANGUAGE sql
    BEGIN ATOMIC
 SELECT
         CASE
             WHEN (n > 0) THEN (n * 2)
             ELSE NULL::integer
         END AS "case";
END;


ALTER FUNCTION public.twice(n integer) OWNER TO owner;

SET default_tablespace = '';

--
-- Name: stock; Type: TABLE; Schema: billing; Owner: owner
--

CREATE TABLE billing.stock (
    shop_id integer NOT NULL,
    item integer NOT NULL,
    count integer,
    CONSTRAINT stock_count_check CHECK ((count > '-5'::integer))
)
PARTITION BY HASH (shop_id);


ALTER TABLE billing.stock OWNER TO owner;

SET default_table_access_method = heap;

--
-- Name: stock_0; Type: TABLE; Schema: billing; Owner: owner
--

CREATE UNLOGGED TABLE billing.stock_0 (
    shop_id integer NOT NULL,
    item integer NOT NULL,
    count integer,
    CONSTRAINT stock_count_check CHECK ((count > '-5'::integer))
);


ALTER TABLE billing.stock_0 OWNER TO owner;

--
-- Name: stock_1; Type: TABLE; Schema: billing; Owner: owner
--

CREATE UNLOGGED TABLE billing.stock_1 (
    shop_id integer NOT NULL,
    item integer NOT NULL,
    count integer,
    CONSTRAINT stock_count_check CHECK ((count > '-5'::integer))
);


ALTER TABLE billing.stock_1 OWNER TO owner;

--
-- Name: buyers; Type: TABLE; Schema: public; Owner: owner
--

CREATE TABLE public.buyers (
    id bigint NOT NULL,
    email public.citext,
    notes jsonb,
    active boolean DEFAULT true NOT NULL
)
WITH (fillfactor='70', autovacuum_enabled=off);


ALTER TABLE public.buyers OWNER TO owner;

--
-- Name: buyers_id_seq; Type: SEQUENCE; Schema: public; Owner: owner
--

ALTER TABLE public.buyers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.buyers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 20
);


--
-- Name: countdown; Type: SEQUENCE; Schema: public; Owner: owner
--

CREATE SEQUENCE public.countdown
    START WITH -10
    INCREMENT BY -2
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE public.countdown OWNER TO owner;

--
-- Name: orders; Type: TABLE; Schema: public; Owner: owner
--

CREATE TABLE public.orders (
    id bigint NOT NULL,
    shop_id integer NOT NULL,
    buyer_id bigint,
    state public.mood DEFAULT 'new'::public.mood NOT NULL,
    total public.cents,
    placed timestamp with time zone DEFAULT now() NOT NULL
)
PARTITION BY RANGE (placed);


ALTER TABLE public.orders OWNER TO owner;

--
-- Name: orders_id_seq; Type: SEQUENCE; Schema: public; Owner: owner
--

CREATE SEQUENCE public.orders_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE public.orders_id_seq OWNER TO owner;

--
-- Name: orders_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: owner
--

ALTER SEQUENCE public.orders_id_seq OWNED BY public.orders.id;


--
-- Name: orders_new; Type: TABLE; Schema: public; Owner: owner
--

CREATE TABLE public.orders_new (
    placed timestamp with time zone DEFAULT NULL NOT NULL,
    id bigint DEFAULT NULL NOT NULL,
    shop_id integer NOT NULL,
    buyer_id bigint,
    state public.mood DEFAULT NULL NOT NULL,
    total public.cents
);


ALTER TABLE public.orders_new OWNER TO owner;

--
-- Name: orders_old; Type: TABLE; Schema: public; Owner: owner
--

CREATE TABLE public.orders_old (
    id bigint DEFAULT nextval('public.orders_id_seq'::regclass) NOT NULL,
    shop_id integer NOT NULL,
    buyer_id bigint,
    state public.mood DEFAULT 'new'::public.mood NOT NULL,
    total public.cents,
    placed timestamp with time zone DEFAULT now() NOT NULL
);


ALTER TABLE public.orders_old OWNER TO owner;

--
-- Name: paid; Type: VIEW; Schema: public; Owner: owner
--

CREATE VIEW public.paid AS
 SELECT orders.id
   FROM public.orders
  WHERE (orders.state = 'paid'::public.mood);


ALTER TABLE public.paid OWNER TO owner;

--
-- Name: shops; Type: TABLE; Schema: public; Owner: owner
--

CREATE TABLE public.shops (
    id integer NOT NULL,
    name text NOT NULL,
    tags text[],
    opened date NOT NULL
);


ALTER TABLE public.shops OWNER TO owner;

--
-- Name: TABLE shops; Type: COMMENT; Schema: public; Owner: owner
--

COMMENT ON TABLE public.shops IS 'It''s here; see \docs';


--
-- Name: shops_id_seq; Type: SEQUENCE; Schema: public; Owner: owner
--

CREATE SEQUENCE public.shops_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE public.shops_id_seq OWNER TO owner;

--
-- Name: shops_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: owner
--

ALTER SEQUENCE public.shops_id_seq OWNED BY public.shops.id;


--
-- Name: totals; Type: MATERIALIZED VIEW; Schema: public; Owner: owner
--

CREATE MATERIALIZED VIEW public.totals AS
 SELECT orders.shop_id,
    count(*) AS count
   FROM public.orders
  GROUP BY orders.shop_id
  WITH NO DATA;


ALTER TABLE public.totals OWNER TO owner;

--
-- Name: stock_0; Type: TABLE ATTACH; Schema: billing; Owner: owner
--

ALTER TABLE ONLY billing.stock ATTACH PARTITION billing.stock_0 FOR VALUES WITH (modulus 2, remainder 0);


--
-- Name: stock_1; Type: TABLE ATTACH; Schema: billing; Owner: owner
--

ALTER TABLE ONLY billing.stock ATTACH PARTITION billing.stock_1 FOR VALUES WITH (modulus 2, remainder 1);


--
-- Name: orders_new; Type: TABLE ATTACH; Schema: public; Owner: owner
--

ALTER TABLE ONLY public.orders ATTACH PARTITION public.orders_new FOR VALUES FROM ('2026-01-01 00:00:00+00') TO ('2026-02-01 00:00:00+00');


--
-- Name: orders_old; Type: TABLE ATTACH; Schema: public; Owner: owner
--

ALTER TABLE ONLY public.orders ATTACH PARTITION public.orders_old FOR VALUES FROM (MINVALUE) TO ('2026-01-01 00:00:00+00');


--
-- Name: orders id; Type: DEFAULT; Schema: public; Owner: owner
--

ALTER TABLE ONLY public.orders ALTER COLUMN id SET DEFAULT nextval('public.orders_id_seq'::regclass);


--
-- Name: shops id; Type: DEFAULT; Schema: public; Owner: owner
--

ALTER TABLE ONLY public.shops ALTER COLUMN id SET DEFAULT nextval('public.shops_id_seq'::regclass);


--
-- Name: stock stock_pkey; Type: CONSTRAINT; Schema: billing; Owner: owner
--

ALTER TABLE ONLY billing.stock
    ADD CONSTRAINT stock_pkey PRIMARY KEY (shop_id, item);


--
-- Name: stock_0 stock_0_pkey; Type: CONSTRAINT; Schema: billing; Owner: owner
--

ALTER TABLE ONLY billing.stock_0
    ADD CONSTRAINT stock_0_pkey PRIMARY KEY (shop_id, item);


--
-- Name: stock_1 stock_1_pkey; Type: CONSTRAINT; Schema: billing; Owner: owner
--

ALTER TABLE ONLY billing.stock_1
    ADD CONSTRAINT stock_1_pkey PRIMARY KEY (shop_id, item);


--
-- Name: buyers buyers_pkey; Type: CONSTRAINT; Schema: public; Owner: owner
--

ALTER TABLE ONLY public.buyers
    ADD CONSTRAINT buyers_pkey PRIMARY KEY (id);


--
-- Name: orders orders_pkey; Type: CONSTRAINT; Schema: public; Owner: owner
--

ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id, placed);


--
-- Name: orders_new orders_new_pkey; Type: CONSTRAINT; Schema: public; Owner: owner
--

ALTER TABLE ONLY public.orders_new
    ADD CONSTRAINT orders_new_pkey PRIMARY KEY (id, placed);


--
-- Name: orders_old orders_old_pkey; Type: CONSTRAINT; Schema: public; Owner: owner
--

ALTER TABLE ONLY public.orders_old
    ADD CONSTRAINT orders_old_pkey PRIMARY KEY (id, placed);


--
-- Name: shops shops_name_key; Type: CONSTRAINT; Schema: public; Owner: owner
--

ALTER TABLE ONLY public.shops
    ADD CONSTRAINT shops_name_key UNIQUE (name);


--
-- Name: shops shops_pkey; Type: CONSTRAINT; Schema: public; Owner: owner
--

ALTER TABLE ONLY public.shops
    ADD CONSTRAINT shops_pkey PRIMARY KEY (id);


--
-- Name: buyers_notes_idx; Type: INDEX; Schema: public; Owner: owner
--

CREATE INDEX buyers_notes_idx ON public.buyers USING gin (notes);


--
-- Name: orders_shop_id_placed_total_idx; Type: INDEX; Schema: public; Owner: owner
--

CREATE INDEX orders_shop_id_placed_total_idx ON ONLY public.orders USING btree (shop_id, placed DESC) INCLUDE (total) WHERE (state = 'new'::public.mood);


--
-- Name: orders_new_shop_id_placed_total_idx; Type: INDEX; Schema: public; Owner: owner
--

CREATE INDEX orders_new_shop_id_placed_total_idx ON public.orders_new USING btree (shop_id, placed DESC) INCLUDE (total) WHERE (state = 'new'::public.mood);


--
-- Name: orders_old_shop_id_placed_total_idx; Type: INDEX; Schema: public; Owner: owner
--

CREATE INDEX orders_old_shop_id_placed_total_idx ON public.orders_old USING btree (shop_id, placed DESC) INCLUDE (total) WHERE (state = 'new'::public.mood);


--
-- Name: totals_shop_id_idx; Type: INDEX; Schema: public; Owner: owner
--

CREATE UNIQUE INDEX totals_shop_id_idx ON public.totals USING btree (shop_id);


--
-- Name: stock_0_pkey; Type: INDEX ATTACH; Schema: billing; Owner: owner
--

ALTER INDEX billing.stock_pkey ATTACH PARTITION billing.stock_0_pkey;


--
-- Name: stock_1_pkey; Type: INDEX ATTACH; Schema: billing; Owner: owner
--

ALTER INDEX billing.stock_pkey ATTACH PARTITION billing.stock_1_pkey;


--
-- Name: orders_new_pkey; Type: INDEX ATTACH; Schema: public; Owner: owner
--

ALTER INDEX public.orders_pkey ATTACH PARTITION public.orders_new_pkey;


--
-- Name: orders_new_shop_id_placed_total_idx; Type: INDEX ATTACH; Schema: public; Owner: owner
--

ALTER INDEX public.orders_shop_id_placed_total_idx ATTACH PARTITION public.orders_new_shop_id_placed_total_idx;


--
-- Name: orders_old_pkey; Type: INDEX ATTACH; Schema: public; Owner: owner
--

ALTER INDEX public.orders_pkey ATTACH PARTITION public.orders_old_pkey;


--
-- Name: orders_old_shop_id_placed_total_idx; Type: INDEX ATTACH; Schema: public; Owner: owner
--

ALTER INDEX public.orders_shop_id_placed_total_idx ATTACH PARTITION public.orders_old_shop_id_placed_total_idx;


--
-- Name: shops renamed; Type: TRIGGER; Schema: public; Owner: owner
--

CREATE TRIGGER renamed BEFORE UPDATE OF name ON public.shops FOR EACH ROW EXECUTE FUNCTION public.touch();


--
-- Name: stock stock_shop_id_fkey; Type: FK CONSTRAINT; Schema: billing; Owner: owner
--

ALTER TABLE billing.stock
    ADD CONSTRAINT stock_shop_id_fkey FOREIGN KEY (shop_id) REFERENCES public.shops(id) DEFERRABLE INITIALLY DEFERRED;


--
-- Name: orders orders_buyer_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: owner
--

ALTER TABLE public.orders
    ADD CONSTRAINT orders_buyer_id_fkey FOREIGN KEY (buyer_id) REFERENCES public.buyers(id) ON DELETE SET NULL;


--
-- Name: orders orders_shop_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: owner
--

ALTER TABLE public.orders
    ADD CONSTRAINT orders_shop_id_fkey FOREIGN KEY (shop_id) REFERENCES public.shops(id);


--
-- Name: TABLE shops; Type: ACL; Schema: public; Owner: owner
--

GRANT SELECT ON TABLE public.shops TO PUBLIC;


--
-- PostgreSQL database dump complete
--

\unrestrict e97TplRPxt3NLEgefb88zq02a0qY2COhGclWJYuGB3RaBgppNZPLluHJKD0mVJD

